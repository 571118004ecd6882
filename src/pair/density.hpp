#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "pair/profile.hpp"

namespace undula::pair {

/// A spherical electron density around a nucleus, in atomic units. Whatever its source, it is tabulated once.
class Density {
public:
    using Function = std::function<double(double)>;

    Density(double z, const Function& log_density, const Function& roughness = {});

    void scale_to(double count);

    double operator()(double r) const;
    double z() const { return z_; }
    double electrons() const { return beyond_.front(); }
    double charge() const;
    /// The integral of rho r².
    double r2() const { return r2_; }
    /// At least the electrons beyond r.
    double beyond(double r) const { return beyond_[Profile::cell_of(r)]; }
    double reach() const { return reach_; }
    bool is_rough() const;

private:
    friend class Profiles;
    void measure();
    double falls_through(double density) const;

    double z_;
    std::vector<double> cells_;
    std::vector<float> roughness_;
    std::vector<double> beyond_;
    double r2_ = 0;
    double reach_ = 0;
};

/// Densities in a device's memory.
class Profiles {
public:
    Profiles(const Device& device, std::span<const Density> densities);

    const Profile& operator[](int atom) const { return profiles_[atom]; }
    const std::vector<Profile>& all() const { return profiles_; }
    const Device& device() const { return cells_.device(); }

private:
    Buffer<double> cells_;
    Buffer<float> roughness_;
    std::vector<Profile> profiles_;
};

}  // namespace undula::pair
