#include "io/timekeeper.hpp"

#include <utility>

#include "io/duration.hpp"
#include "io/setting.hpp"

namespace undula::io {

bool Timekeeper::read_interval(const Case& description) {
    const Setting setting = Setting(description)["output"]["checkpoint_every"];
    if (!setting) return true;
    if (setting.is_text() && setting.text() == "never") return false;
    interval_ = setting.is_text() ? duration_of(setting.text(), setting.label()) : setting.positive();
    return is_given_ = true;
}

void Timekeeper::note_checkpoint(double seconds) {
    checkpoint_seconds_ = seconds;
    since_checkpoint_ = {};
    stretch_began_ = clock_.seconds();
}

bool Timekeeper::end_stretch() {
    const double now = clock_.seconds();
    const double stretch = now - std::exchange(stretch_began_, now).value_or(now);
    return limit_ <= 0 || now + stretch + 1.5 * checkpoint_seconds_ < limit_;
}

}  // namespace undula::io
