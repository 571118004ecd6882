#include "quadrature/integrand.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/rounding.hpp"
#include "core/text.hpp"

namespace undula::quadrature {
namespace {

constexpr const char* kernel_template = R"(
#include "quadrature/formula_kernels.cuh"
using namespace undula::quadrature;

struct Integrand {{
    using Real = {0};
    static constexpr int dimensions = {1};
    static __device__ __forceinline__ Real at(const Real* x) {{
        {2}
        return v{3};
    }}
}};

extern "C" __global__ void __launch_bounds__(threads_per_block) kernel(const __grid_constant__ {5} argument) {{
    {4}<Integrand>(argument);
}}
)";

}  // namespace

double Integrand::operator()(const Coordinates& point) const {
    if (formula) return (*formula)(point);
    std::vector<std::span<const double>> axes(dimensions());
    for (int axis = 0; axis < dimensions(); ++axis) axes[axis] = {&point[axis], 1};
    return function(axes).front();
}

double Integrand::blur(const Coordinates& point) const {
    const double bound = formula ? rounding_error(formula->expression(), point) : 0;
    return std::isfinite(bound) ? bound : 0;
}

std::string Integrand::describe(const Coordinates& point) const {
    std::string text;
    for (int axis = 0; axis < dimensions(); ++axis)
        text += fmt::format("{}{} = {:.12g}", axis > 0 ? ", " : "", abridged(names[axis]), point[axis]);
    return text;
}

std::string Integrand::complaint(double value, const Coordinates& point) const {
    return fmt::format("the integrand is not finite ({}) at {}",
                       std::isnan(value) ? "nan" : fmt::format("{}", value), describe(point));
}

std::string Integrand::kernel_source(const char* real, const char* body, const char* argument_type) const {
    const std::array<std::string, max_dimensions> variables{"x[0]", "x[1]", "x[2]", "x[3]", "x[4]", "x[5]"};
    const Expression& expression = formula->expression();
    return fmt::format(kernel_template, real, dimensions(), print_cuda(expression, variables, real),
                       expression.real, body, argument_type);
}

template <class Real>
Sampler<Real>::Sampler(const Integrand& integrand) : integrand_(&integrand) {
    if (integrand.formula) {
        evaluator_.emplace(integrand.formula->expression(), (1U << integrand.dimensions()) - 1);
    } else {
        blocks_.resize((integrand.dimensions() + 1) * block_size);
    }
}

template <class Real>
Coordinates Sampler<Real>::point(int n) {
    Coordinates point{};
    for (int axis = 0; axis < integrand_->dimensions(); ++axis) point[axis] = coordinates(axis)[n];
    return point;
}

template <class Real>
const Real* Sampler<Real>::values(int count) {
    if (evaluator_) {
        evaluator_->run(count);
        return evaluator_->real();
    }
    Real* const values = coordinates(integrand_->dimensions());
    const std::vector<double> exact(blocks_.data(), values);
    std::vector<std::span<const double>> axes(integrand_->dimensions());
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
        axes[axis] = std::span(exact).subspan(axis * block_size, count);
    std::ranges::copy(integrand_->function(axes), values);
    return values;
}

template <class Real>
const Real* Sampler<Real>::values_after_step(int count) {
    if (!evaluator_) return values(count);
    evaluator_->rerun(count, 0);
    return evaluator_->real();
}

template class Sampler<float>;
template class Sampler<double>;

}  // namespace undula::quadrature
