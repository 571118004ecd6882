#include "gpe/state.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "device/device_field.hpp"
#include "gpe/integrals.hpp"
#include "gpe/pointwise.hpp"
#include "gpe/resample.hpp"
#include "undula/error.hpp"

namespace undula::gpe {
namespace {

[[noreturn]] void refuse_mass(const std::string& label, double mass) {
    throw InputError(fmt::format(
        "{}: its mass on the grid is {:g}; check its size, and that it lies in the box", label, mass));
}

}  // namespace

void compare_masses(double before, double after, const std::string& label, const Listener& listener) {
    if (std::abs(after - before) <= 1e-4 * before) return;
    listener.on_warning(
        fmt::format("The move to the new grid ({}) changes the mass by {:+.1e} of its value; "
                    "the new box cuts the cloud, or the new grid is too coarse for it.",
                    label, after / before - 1));
}

template <class Real>
std::vector<double> State<Real>::masses() const {
    std::vector<double> result(count_);
    for (int j = 0; j < count_; ++j)
        result[j] = grid_.cell_volume() * reduce(WeightedMass<Real>{components().only(j)})[0];
    return result;
}

template <class Real>
double State<Real>::mass() const {
    const std::vector<double> parts = masses();
    return std::accumulate(parts.begin(), parts.end(), 0.0);
}

template <class Real>
void State<Real>::check_mass(const std::string& label) const {
    if (const double total = mass(); !(total > 0 && std::isfinite(total))) refuse_mass(label, total);
}

template <class Real>
void State<Real>::load(int component, const Field& field, const Listener& listener) {
    if (field.grid() == grid_) return upload(field, home_.box, 0, values_, component * home_.size());
    State own(device(), field.grid(), 1);
    upload(field, own.home_.box, 0, own.values_);
    resample(device(), own[0], own.grid_, (*this)[component], grid_);
    const double moved = reduce(WeightedMass<Real>{components().only(component)})[0];
    compare_masses(own.mass(), grid_.cell_volume() * moved, field.label(), listener);
}

template <class Real>
void State<Real>::prepare(const Initial& initial, const Listener& listener) {
    for (int j = 0; j < count_; ++j) load(j, *initial.psi[j], listener);
    const std::string& label = initial.psi[0]->label();
    check_mass(label);
    if (!initial.vortices.empty()) {
        const Buffer<Core> cores(device(), initial.vortices);
        for_each(Imprint<Real>{.state = components(),
                               .x = {grid_.axes[0].lower, grid_.axes[0].spacing()},
                               .y = {grid_.axes[1].lower, grid_.axes[1].spacing()},
                               .cores = cores.data(),
                               .count = static_cast<int>(cores.size())});
        device().synchronize();
        check_mass(label + ", with its vortices");
    }
    add(initial.noise);
    if (initial.noise.level > 0) check_mass(label + ", with its noise");
    if (std::ssize(initial.masses) == count_) {
        const std::vector<double> found = masses();
        for (int j = 0; j < count_; ++j) {
            if (initial.masses[j] > 0 && !(found[j] > 0)) refuse_mass(initial.psi[j]->label(), found[j]);
        }
    }
    if (!initial.masses.empty()) {
        normalise(initial.masses);
        check_mass(label + ", once rescaled");
    }
    device().synchronize();
}

template <class Real>
void State<Real>::copy_from(const void* values) {
    device().queue_copy(gpu::Queue::work, values_.data(), values, values_.size() * sizeof(Complex<Real>));
}

template <class Real>
void State<Real>::assign(const State& other) {
    if (other.grid_ == grid_) return copy_from(other[0]);
    for (int j = 0; j < count_; ++j) resample(device(), other[j], other.grid_, (*this)[j], grid_);
}

template <class Real>
template <class Other>
void State<Real>::convert(const State<Other>& other) {
    for (int j = 0; j < count_; ++j) for_each(Convert<Other, Real>{other[j], (*this)[j]});
}

template <class Real>
void State<Real>::scale(int component, std::complex<double> factor) {
    for_each(Product<Real>{(*this)[component], nullptr, rounded<Real>(factor)});
}

template <class Real>
void State<Real>::normalise(std::span<const double> masses) {
    const bool each = std::ssize(masses) == count_;
    const std::vector<double> found = each ? this->masses() : std::vector{mass()};
    for (int j = 0; j < count_; ++j) {
        const int group = each ? j : 0;
        if (found[group] > 0) scale(j, std::sqrt(masses[group] / found[group]));
    }
}

template <class Real>
void State<Real>::add(const Noise& noise) {
    if (noise.level == 0) return;
    const double peak = reduce(WeightedMass<Real>{components()})[1];
    for_each(AddNoise<Real>{.state = components(),
                            .deviation = noise.level * std::sqrt(peak / 2),
                            .seed = noise.seed,
                            .stream = noise.stream,
                            .first = home_.offset});
}

template class State<float>;
template class State<double>;
template void State<float>::convert(const State<double>&);
template void State<double>::convert(const State<float>&);

}  // namespace undula::gpe
