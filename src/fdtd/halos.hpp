// Each rank keeps copies of its neighbours' nearest planes: a reach of them for each step that it takes
// alone.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "device/host_buffer.hpp"
#include "fdtd/rule.hpp"

namespace undula::fdtd {

class Halos {
public:
    /// `depth` planes on each side. `home` is where they are, and its team shares the layout.
    Halos(const Device& home, const Layout& layout, Index depth);

    /// Renews them from the work that has been queued so far. The planes travel while `meanwhile` works, or
    /// queues work, on others.
    void exchange(const Bank& bank, bool state_only, const std::function<void()>& meanwhile = [] {});

private:
    struct Border {
        int peer;
        Range planes;
    };

    /// With the addresses in `bank`, wherever that is.
    std::vector<Message> messages(const std::vector<Border>& borders, const Bank& bank,
                                  bool state_only) const;
    void exchange_through_host(const std::vector<Message>& sends, const std::vector<Message>& receives,
                               const std::function<void()>& meanwhile);

    Device home_;
    Layout layout_;
    std::vector<Border> edges_;
    std::vector<Border> halos_;
    std::optional<HostBuffer> staging_;
};

}  // namespace undula::fdtd
