#include "maxwell/dynamics.hpp"

#include <utility>

#include "maxwell/fill.hpp"
#include "maxwell/report.hpp"
#include "maxwell/rules.hpp"

namespace undula::maxwell {
namespace {

template <class Real>
class Dynamics final : public fdtd::Dynamics {
public:
    Dynamics(Scheme scheme, const fdtd::Plan& plan, const Device& device)
        : scheme_(std::move(scheme)),
          plan_(plan),
          stage_(scheme_, plan_, device),
          rule_(device.gpu() ? gpu_rule(stage_, plan_.schedule) : cpu_rule(stage_, plan_.schedule)) {}

    const Scheme& scheme() const override { return scheme_; }
    const fdtd::Plan& plan() const override { return plan_; }
    std::size_t array_of(int component, Index) const override { return component; }
    void fill(fdtd::Store& store) override { maxwell::fill<Real>(scheme_, store, stage_.device().threads()); }

    std::span<const double> advance(fdtd::Store& store, Index level, Index steps) override {
        stage_.begin_batch(level, steps);
        store.advance(*rule_, level, steps);
        stage_.fluxes().add(level, steps);
        return stage_.receivers().collect(steps);
    }

    std::vector<double> samples(fdtd::Store& store, Index) override { return stage_.receivers().now(store); }

    void keep(const io::Archive& archive) override {
        stage_.sources().keep(archive);
        stage_.fluxes().keep(archive["fluxes"]);
    }

    void report(fdtd::Store& store, Index level, io::Job& job) override {
        const Fluxes::Spectra spectra =
            scheme_.problem.fluxes.empty() ? Fluxes::Spectra{} : stage_.fluxes().spectra(store, level);
        report_fluxes(scheme_, spectra, stage_.sources().waves(), level, job);
    }

private:
    Scheme scheme_;
    fdtd::Plan plan_;
    Stage<Real> stage_;
    std::unique_ptr<fdtd::Rule> rule_;
};

}  // namespace

std::unique_ptr<fdtd::Wavefield> make_wavefield(Scheme scheme, const fdtd::Plan& plan, const Device& device) {
    return fdtd::make_wavefield<Dynamics>(std::move(scheme), plan, device);
}

std::unique_ptr<fdtd::Wavefield> Scheme::start(const Device& device) && {
    const fdtd::Plan plan = plan_on(device);
    return make_wavefield(std::move(*this), plan, device);
}

}  // namespace undula::maxwell
