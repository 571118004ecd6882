// The wave functions of all components on a grid, in a device's memory.
#pragma once

#include <complex>
#include <span>
#include <variant>
#include <vector>

#include "core/listener.hpp"
#include "device/buffer.hpp"
#include "gpe/components.hpp"
#include "gpe/model.hpp"

namespace undula::gpe {

template <class Real>
class State {
public:
    /// It has no values yet. With no components it takes no memory.
    State(const Device& device, const Grid& grid, int count)
        : grid_(grid), count_(count), values_(device, count * grid.size()) {}

    const Device& device() const { return values_.device(); }
    const Grid& grid() const { return grid_; }
    int count() const { return count_; }
    const Buffer<Complex<Real>>& values() const { return values_; }
    Components<Real> components() const { return {values_.data(), grid_.size(), count_}; }
    Complex<Real>* operator[](int component) const { return components()[component]; }

    std::vector<double> masses() const;
    double mass() const;
    /// Throws InputError, naming `label`, unless the mass is positive and finite.
    void check_mass(const std::string& label) const;

    /// Throws InputError if a field is not finite, or has no mass where it should.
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

private:
    void load(int component, const Field& field, const Listener& listener);

    Grid grid_;
    int count_;
    Buffer<Complex<Real>> values_;
};

using AnyState = std::variant<State<float>, State<double>>;

/// Warns if a move between grids, which `label` names, has changed the mass.
void compare_masses(double before, double after, const std::string& label, const Listener& listener);

}  // namespace undula::gpe
