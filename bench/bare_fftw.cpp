#include <fftw3.h>

#include <memory>
#include <vector>

#include "bare_plan.hpp"

namespace undula::bench {
namespace {

template <class Real, class Value, auto Complex, auto FromReal, auto ToReal, auto Execute, auto Destroy>
BarePlan measured(const Problem& problem, void* samples, void* spectrum) {
    const std::vector<int> lengths(problem.lengths.begin(), problem.lengths.end());
    const auto rank = static_cast<int>(lengths.size());
    const auto batch = static_cast<int>(problem.batch);
    const auto points = static_cast<int>(product(problem.lengths));
    const int bins = points / lengths.back() * (lengths.back() / 2 + 1);
    const int pitch = problem.apart ? points : 2 * bins;
    auto* const reals = static_cast<Real*>(samples);
    auto* const values = static_cast<Value*>(spectrum);
    const auto in_place = [&](int sign) {
        return Complex(rank, lengths.data(), batch, values, nullptr, 1, points, values, nullptr, 1, points,
                       sign, FFTW_MEASURE);
    };
    const auto owned = [](auto* plan) {
        return std::shared_ptr<std::remove_pointer_t<decltype(plan)>>(plan, Destroy);
    };
    const auto forward = owned(problem.real ? FromReal(rank, lengths.data(), batch, reals, nullptr, 1, pitch,
                                                       values, nullptr, 1, bins, FFTW_MEASURE)
                                            : in_place(FFTW_FORWARD));
    const auto back = owned(problem.real ? ToReal(rank, lengths.data(), batch, values, nullptr, 1, bins,
                                                  reals, nullptr, 1, pitch, FFTW_MEASURE)
                                         : in_place(FFTW_BACKWARD));
    return [=](bool inverse) { Execute((inverse ? back : forward).get()); };
}

}  // namespace

BarePlan bare_fftw(const Problem& problem, void* samples, void* spectrum, int threads) {
    fftw_init_threads();
    fftwf_init_threads();
    fftw_plan_with_nthreads(threads);
    fftwf_plan_with_nthreads(threads);
    if (problem.single) {
        return measured<float, fftwf_complex, fftwf_plan_many_dft, fftwf_plan_many_dft_r2c,
                        fftwf_plan_many_dft_c2r, fftwf_execute, fftwf_destroy_plan>(problem, samples,
                                                                                    spectrum);
    }
    return measured<double, fftw_complex, fftw_plan_many_dft, fftw_plan_many_dft_r2c, fftw_plan_many_dft_c2r,
                    fftw_execute, fftw_destroy_plan>(problem, samples, spectrum);
}

}  // namespace undula::bench
