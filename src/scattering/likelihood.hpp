#pragma once

#include <optional>
#include <span>

#include "core/dense.hpp"
#include "inference/objective.hpp"
#include "scattering/agenda.hpp"
#include "scattering/system.hpp"

namespace undula::scattering {

/// A model on one mesh and one device. If only contacts are free, seven solutions fix the polynomials of
/// `LowRank`, and no sample needs a matrix.
class Likelihood final : public inference::Objective {
public:
    Likelihood(const Device& device, Model model, const MeshRule& rule);

    const Model& model() const { return model_; }
    const MeshRule& rule() const { return rule_; }
    Index phases_per_sample() const { return agenda_.phases; }

    const Device& device() const override { return device_; }
    int dimensions() const override { return model_.dimensions(); }
    Index batch() const override;
    void chi2(const inference::Points& points, double* chi2) override;

    std::vector<double> chi2(const Matrix& samples);
    /// A row for each row of `samples`, with a column for each datum.
    Matrix predict(const Matrix& samples);

    struct Slopes {
        std::vector<double> predictions;
        Matrix jacobian;  ///< [datum][coupling]
    };
    /// Exact, and for the CPU alone.
    Slopes differentiate(std::span<const double> sample);

private:
    void expand_in_contacts();
    template <class T>
    void score(const T* values, Index count, Index stride, T* chi2, T* predictions);

    Device device_;
    Model model_;
    MeshRule rule_;
    Agenda agenda_;
    std::optional<System> system_;  ///< Gone on the low-rank path.
    Buffer<Step> steps_;
    Buffer<Input> inputs_;
    Buffer<Shares> shares_;
    Buffer<double> binding_table_;
    Buffer<SpinMatrix<double>> constants_;
    Buffer<LowRank::Coefficient> coefficients_;
    Buffer<std::byte> results_;
};

}  // namespace undula::scattering
