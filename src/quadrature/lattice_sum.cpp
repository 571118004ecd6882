#include "quadrature/lattice_sum.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "device/buffer.hpp"
#include "device/for_each.hpp"
#include "device/simd.hpp"
#include "quadrature/launches.hpp"

namespace undula::quadrature {
namespace {

constexpr int lanes = threads_per_block;
static_assert(lanes <= Sampler<double>::block_size);

Sums pairwise_sum(std::span<const Sums> terms) {
    if (terms.size() == 1) return terms[0];
    Sums sum = pairwise_sum(terms.first(terms.size() / 2));
    sum.merge(pairwise_sum(terms.subspan(terms.size() / 2)));
    return sum;
}

/// What a GPU gives to a block of threads, the CPU does in the lanes of one block of points.
template <class Real>
class BlockOfStrands {
public:
    explicit BlockOfStrands(const Integrand& integrand) : integrand_(&integrand), sampler_(integrand) {}

    /// Throws Halt at the first value that is not finite.
    Sums sum(const Lattice& lattice, Index first) {
        int active = start(lattice, first);
        for (int step = 0; active > 0; ++step) {
            move(lattice, step, active);
            const Real* const values =
                step == 0 ? sampler_.values(active) : sampler_.values_after_step(active);
            int faults = 0;
            for (int n = 0; n < active; ++n) {
                const double value = weights_[n] * values[n];
                sums_[n] += value;
                magnitudes_[n] += std::abs(value);
                faults += std::abs(value) < HUGE_VAL ? 0 : 1;
            }
            for (int n = 0; faults > 0 && n < active; ++n) {
                if (!std::isfinite(values[n]))
                    throw Halt(Outcome::undefined,
                               integrand_->complaint(values[n], sampler_.point(n)) +
                                   (lattice.axes[0].ends == 0
                                        ? ""
                                        : "; the rules adaptive, midpoint and gauss do not sample the ends"));
            }
            while (active > 0 && strands_[active - 1].length <= step + 1) --active;
        }
        std::array<Sums, lanes> terms;
        for (std::size_t n = 0; n < strands_.size(); ++n)
            terms[n] = strands_[n].weigh(sums_[n], magnitudes_[n]);
        return pairwise_sum(std::span(terms).first(strands_.size()));
    }

private:
    int start(const Lattice& lattice, Index first) {
        const int count = static_cast<int>(std::min<Index>(lanes, lattice.strands() - first));
        strands_.clear();
        for (int n = 0; n < count; ++n) {
            const Strand& strand = strands_.emplace_back(lattice, integrand_->dimensions(), first + n);
            for (int axis = 1; axis < integrand_->dimensions(); ++axis)
                sampler_.coordinates(axis)[n] = static_cast<Real>(strand.x[axis]);
            origins_[n] = strand.x[0];
            steps_[n] = strand.steps;
        }
        weights_.fill(1);
        sums_.fill(0);
        magnitudes_.fill(0);
        return count;
    }

    void move(const Lattice& lattice, int step, int active) {
        const Comb& along = lattice.axes[0];
        for (int n = 0; along.table && n < active; ++n) {
            const Node& node = along.table[strands_[n].node + step * lattice.spacing];
            steps_[n] = node.x;
            weights_[n] = node.weight;
        }
        const double leap = along.table ? 0 : static_cast<double>(step * along.stride * lattice.spacing);
        const double length = along.step;
        Real* const x = sampler_.coordinates(0);
        for (int n = 0; n < active; ++n) x[n] = static_cast<Real>(origins_[n] + (steps_[n] + leap) * length);
    }

    const Integrand* integrand_;
    Sampler<Real> sampler_;
    std::vector<Strand> strands_;
    alignas(64) std::array<double, lanes> origins_{}, steps_{}, weights_{}, sums_{}, magnitudes_{};
};

template <class Real>
class LatticeSum {
public:
    LatticeSum(const Integrand& integrand, const Device& device, Effort& effort)
        : integrand_(&integrand), device_(device), effort_(&effort), workers_(device.threads()) {
        if (!device.gpu()) return;
        const char* const real = sizeof(Real) == sizeof(float) ? "float" : "double";
        kernel_ = &device.gpu()->kernel(integrand.kernel_source(real, "sum_strands", "StrandLaunch"));
    }

    std::vector<Sums> operator()(std::span<const Comb> combs) {
        const Lattice lattice = lattice_of(combs);
        const Index blocks = ceil_div<Index>(lattice.strands(), lanes);
        const Index per_block = ceil_div(lattice.nodes(), blocks);
        const Index batch =
            kernel_ ? gpu_blocks
                    : device_.threads() * (1 + (Index{1} << 28) / (per_block * integrand_->cost()));
        Sums total;
        Sums lost;  // Kahan's compensation
        Index counted = 0;
        for (Index first = 0; first < blocks; first += batch) {
            const Index count = std::min(batch, blocks - first);
            const Index due = first + count == blocks
                                  ? lattice.nodes()
                                  : std::min((first + count) * per_block, lattice.nodes() - 1);
            effort_->spend(due - std::exchange(counted, due));
            for (const Sums& part : kernel_ ? by_gpu(lattice, first, count) : by_cpu(lattice, first, count)) {
                total.magnitude += part.magnitude;
                for (int age = 0; age < ages; ++age) {
                    const double term = part.by_age[age] - lost.by_age[age];
                    const double before = std::exchange(total.by_age[age], total.by_age[age] + term);
                    lost.by_age[age] = (total.by_age[age] - before) - term;
                }
            }
            if (!std::isfinite(total.magnitude)) throw Halt(Outcome::undefined, "the sum is not finite");
            effort_->report();
        }
        return {total};
    }

private:
    static constexpr Index gpu_blocks = 1 << 16;

    std::vector<Sums> by_cpu(const Lattice& lattice, Index first, Index count) {
        std::vector<Sums> sums(count);
        const Index cost = lattice.nodes() / lattice.strands() * lanes * integrand_->cost();
        parallel_for(threads_for_items(count, cost, device_.threads()), count, [&](Index block, int worker) {
            if (!workers_[worker]) workers_[worker] = std::make_unique<BlockOfStrands<Real>>(*integrand_);
            with_vector<double>(device_.instructions(), [&]<class V>() {
                Target<sizeof(V)>::run(
                    [&] { sums[block] = workers_[worker]->sum(lattice, (first + block) * lanes); });
            });
        });
        return sums;
    }

    std::vector<Sums> by_gpu(const Lattice& lattice, Index first, Index count) {
        const Comb& along = lattice.axes[0];
        const Buffer<Node> table(device_,
                                 std::vector(along.table, along.table + (along.table ? along.inner : 0)));
        const std::size_t bytes = count * sizeof(Sums);
        StrandLaunch launch{.lattice = lattice,
                            .first = first * lanes,
                            .sums = static_cast<Sums*>(device_.gpu()->scratch(bytes))};
        for (Comb& comb : launch.lattice.axes) comb.table = table.data();
        (*kernel_)({.blocks = count, .threads = lanes}, launch);
        std::vector<Sums> sums(count);
        device_.gpu()->copy(sums.data(), launch.sums, bytes);
        const auto bad =
            std::ranges::find_if(sums, [](const Sums& sum) { return !std::isfinite(sum.magnitude); });
        if (bad != sums.end()) by_cpu(lattice, first + (bad - sums.begin()), 1);  // to name the point
        return sums;
    }

    const Integrand* integrand_;
    Device device_;
    Effort* effort_;
    std::vector<std::unique_ptr<BlockOfStrands<Real>>> workers_;
    gpu::Kernel* kernel_ = nullptr;
};

template <class Real>
GridSum shared_sum(const Integrand& integrand, const Device& device, Effort& effort) {
    return [sum = std::make_shared<LatticeSum<Real>>(integrand, device, effort)](
               std::span<const Comb> combs) { return (*sum)(combs); };
}

}  // namespace

/// Strands are long enough to repay their set-up, and many enough to fill a GPU several times over.
Lattice lattice_of(std::span<const Comb> combs) {
    Lattice lattice;
    std::ranges::copy(combs, lattice.axes);
    for (const Comb& comb : combs.subspan(1)) lattice.columns *= comb.size();
    const Index length = std::clamp<Index>(lattice.nodes() >> 20, 32, 1024);
    lattice.spacing = std::min(4 * ceil_div(combs[0].inner, 4 * length), combs[0].inner);
    return lattice;
}

GridSum lattice_sum(const Integrand& integrand, const Device& device, Precision precision, Effort& effort) {
    return (precision == Precision::f32 ? shared_sum<float> : shared_sum<double>)(integrand, device, effort);
}

}  // namespace undula::quadrature
