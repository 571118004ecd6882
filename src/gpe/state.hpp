// The wave functions of all components on a grid, in a device's memory. Each rank has its own x planes.
#pragma once

#include <complex>
#include <span>
#include <variant>
#include <vector>

#include "core/listener.hpp"
#include "device/buffer.hpp"
#include "gpe/components.hpp"
#include "gpe/model.hpp"
#include "io/archive.hpp"
#include "parallel/domain.hpp"

namespace undula::gpe {

/// Saves or loads any number of fields on a grid, which lie one after another.
template <class T>
void keep_fields(const io::Archive& archive, const Grid& grid, const Buffer<T>& fields) {
    constexpr Index bytes = sizeof(T);
    const Slab home = parallel::home_of(grid.shape(), fields.device().team());
    const Index count = fields.size() / home.size();
    const io::Archive::Block block = archive.block("values", count * grid.size() * bytes);
    for (Index n = 0; n < count; ++n)
        block.keep((n * grid.size() + home.offset) * bytes, fields.device(), fields.data() + n * home.size(),
                   home.size() * bytes);
}

template <class Real>
class State {
public:
    /// It has no values yet. With no components it takes no memory.
    State(const Device& device, const Grid& grid, int count)
        : grid_(grid),
          home_(parallel::home_of(grid.shape(), device.team())),
          count_(count),
          values_(device, count * home_.size()) {}

    const Device& device() const { return values_.device(); }
    const Grid& grid() const { return grid_; }
    const Slab& home() const { return home_; }
    int count() const { return count_; }
    const Buffer<Complex<Real>>& values() const { return values_; }
    Components<Real> components() const { return {values_.data(), home_.size(), count_}; }
    Complex<Real>* operator[](int component) const { return components()[component]; }

    /// At this rank's points, and over all ranks'.
    template <class Body>
    void for_each(const Body& body) const {
        parallel::for_each(device(), home_.box, body);
    }
    template <class Body>
    auto reduce(const Body& body) const {
        return parallel::reduce(device(), home_.box, body);
    }

    std::vector<double> masses() const;
    double mass() const;
    /// Throws InputError, naming `label`, unless the mass is positive and finite.
    void check_mass(const std::string& label) const;

    /// Throws InputError if a field is not finite, has no mass where it should, or is left without a finite
    /// one.
    void prepare(const Initial& initial, const Listener& listener = {});
    /// From the device's memory.
    void copy_from(const void* values);
    /// From another grid by interpolation, with zeros outside its box.
    void assign(const State& other);
    /// From the other precision, on the same grid.
    template <class Other>
    void convert(const State<Other>& other);

    void scale(int component, std::complex<double> factor);
    /// To a mass for each component, or one for all together.
    void normalise(std::span<const double> masses);
    void add(const Noise& noise);
    void keep(const io::Archive& archive) { keep_fields(archive, grid_, values_); }

private:
    void load(int component, const Field& field, const Listener& listener);

    Grid grid_;
    Slab home_;
    int count_;
    Buffer<Complex<Real>> values_;
};

using AnyState = std::variant<State<float>, State<double>>;

/// Warns if a move between grids, which `label` names, has changed the mass.
void compare_masses(double before, double after, const std::string& label, const Listener& listener);

}  // namespace undula::gpe
