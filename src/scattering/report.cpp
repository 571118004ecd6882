#include "scattering/report.hpp"

#include <fmt/core.h>

namespace undula::scattering {

Value rows_of(const Matrix& matrix) {
    Value::List rows;
    for (Index n = 0; n < matrix.rows(); ++n)
        rows.emplace_back(std::vector(matrix.row(n).begin(), matrix.row(n).end()));
    return rows.empty() ? Value() : rows;
}

Value correlation_of(const Matrix& covariance) {
    Matrix correlation = covariance;
    for (Index a = 0; a < covariance.rows(); ++a) {
        for (Index b = 0; b < covariance.rows(); ++b)
            correlation(a, b) =
                a == b ? 1 : covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
    }
    return rows_of(correlation);
}

void add_coupling_columns(Table& table, const std::vector<Coupling>& free) {
    for (const Coupling coupling : free)
        table.columns.push_back({describe(coupling).name, describe(coupling).unit, {}});
}

const char* path_of(const Model& model) {
    return model.is_low_rank() ? "low-rank" : "full";
}

Value describe_mesh(const std::optional<MeshRule>& rule, double error) {
    if (!rule) return Value::Table{{"kind", "radial"}, {"points", {}}, {"scale", {}}, {"error", error}};
    return Value::Table{{"kind", rule->kind == MeshRule::Kind::finite ? "finite" : "tangent"},
                        {"points", rule->points},
                        {"scale", rule->scale},
                        {"error", error}};
}

void judge_mesh(std::string_view what, double error, const MeshRequest& mesh, io::Job& job) {
    if (error <= mesh.tolerance) return;
    const std::string state =
        fmt::format("the {} are off by about {:.2g} degrees, against a mesh.tolerance of {:g}", what, error,
                    mesh.tolerance);
    if (mesh.sets_its_error())
        return job.warn(fmt::format("On this mesh {}; leave out [mesh] to have one chosen.", state));
    if (error <= 1000 * mesh.tolerance) return job.warn(fmt::format("The mesh converges slowly: {}.", state));
    throw RunError(fmt::format(
        "the mesh has not converged: {}; soften the potential, or set a mesh or a larger tolerance", state));
}

}  // namespace undula::scattering
