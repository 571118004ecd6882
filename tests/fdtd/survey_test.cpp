#include "fdtd/survey.hpp"

#include <cmath>

#include "support.hpp"

namespace undula::test {
namespace {

TEST(Survey, CountsWhatIsNotFiniteWhateverItsSign) {
    for (const double bad : {std::nan(""), std::copysign(std::nan(""), -1), HUGE_VAL, -HUGE_VAL}) {
        fdtd::Survey survey;
        survey.add(0, Numbers{3, bad, 4}, 1);
        EXPECT_EQ(survey.max_abs(), HUGE_VAL) << bad;
        EXPECT_EQ(survey.sum_squares(), HUGE_VAL) << bad;
    }
}

}  // namespace
}  // namespace undula::test
