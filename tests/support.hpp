// What the tests share: the devices to run on, scratch folders, and cases from short pieces of text.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <complex>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "undula/case.hpp"
#include "undula/error.hpp"
#include "undula/run.hpp"

namespace undula::test {

using Numbers = std::vector<double>;
using Values = std::vector<std::complex<double>>;

/// A test that runs once on the CPU and once on the GPU, where it is skipped without one.
class OnEachDevice : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override;
    static Resources resources(Precision precision = Precision::f64);
    static Device device();
};

#define UNDULA_ON_EACH_DEVICE(Suite)                                   \
    using Suite = ::undula::test::OnEachDevice;                        \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "gpu"), \
                             [](const auto& named) { return std::string(named.param); })

/// Matches a call that throws InputError with all of these words in its message.
template <class... Words>
auto is_refused(const Words&... words) {
    return testing::ThrowsMessage<InputError>(testing::AllOf(testing::_, testing::HasSubstr(words)...));
}

class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// `base` with assignments as for --set.
Case with(Case base, const std::vector<std::string>& assignments);
/// A condensate on the box [-half_length, half_length) along each axis.
Case condensate(const std::vector<int>& points, const std::vector<double>& half_lengths,
                const std::vector<std::string>& assignments);

Value summary_of(const Case& description, const Resources& resources = {.device = "cpu"});
Numbers numbers(const Value& list);
const Numbers& column(const Result& result, const std::string& table, const std::string& name);

inline auto are_near(const Numbers& expected, double tolerance) {
    return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

/// Normally distributed, and the same for the same seed.
Values random_values(Index count, unsigned seed);
/// |a - b|/|b| in the 2-norm.
double distance(std::span<const std::complex<double>> a, std::span<const std::complex<double>> b);

}  // namespace undula::test
