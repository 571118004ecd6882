// The processes (ranks) that share a computation.
//
// Whatever communicates here is collective: every rank calls it, in the same order. Each such call begins
// with a roll call, and a rank that has failed answers that roll call from `together`. So all ranks learn of
// a failure while no message is under way, and none is left waiting.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/portable.hpp"

namespace undula {

/// Memory that goes to a rank, or comes from one. Those between two ranks are matched in order.
struct Message {
    int peer = 0;
    std::span<std::byte> bytes;
};

/// Messages under way. Its end waits for them.
using Flight = std::shared_ptr<void>;

/// What carries a team's messages.
class Link {
public:
    virtual ~Link() = default;
    virtual int rank() const = 0;
    virtual int size() const = 0;
    /// Puts so many bytes of every rank into `all`, in order.
    virtual void gather_all(const void* own, void* all, int bytes) = 0;
    virtual Flight start(std::span<const Message> sends, std::span<const Message> receives) = 0;
    /// Among the ranks that name the same group.
    virtual std::shared_ptr<Link> split(int group) = 0;
};

/// A rank's place on its machine.
struct Seat {
    int machine = 0;  ///< The lowest rank there.
    int place = 0;
    int machine_sharers = 1;
    int core_sharers = 1;          ///< The ranks that may run on its cores, itself included.
    double host_bytes = HUGE_VAL;  ///< That were free there before any of them began.
};

/// Some consecutive items.
struct Share {
    Index first = 0;
    Index count = 0;

    Index end() const { return first + count; }
};

class Team {
public:
    /// One rank by itself, to which every call costs nothing.
    Team() = default;
    Team(std::shared_ptr<Link> link, const Seat& seat);

    int rank() const { return link_ ? link_->rank() : 0; }
    int size() const { return link_ ? link_->size() : 1; }
    /// The first rank writes the results.
    bool is_first() const { return rank() == 0; }
    bool is_shared() const { return link_ != nullptr; }
    const Seat& seat() const { return seat_; }

    /// A rank's part of `count` items. The first ranks get one more if they do not divide.
    Share share(Index count, int of_rank) const;
    Share share(Index count) const { return share(count, rank()); }

    /// Groups that work side by side.
    Team split(int group) const;
    /// The first `count` ranks, which have their machines to themselves. Each of the others is alone.
    Team first(int count) const;

    /// Returns on all ranks, or throws on all the error of the lowest that had one. Meanwhile `work` may put
    /// a part of this team in its place.
    void together(const std::function<void()>& work) const;

    [[nodiscard]] Flight start(std::span<const Message> sends, std::span<const Message> receives) const;
    void exchange(std::span<const Message> sends, std::span<const Message> receives) const {
        start(sends, receives).reset();
    }

    /// Every rank's value, in order.
    template <class T>
    std::vector<T> each(const T& own) const {
        static_assert(std::is_trivially_copyable_v<T>);
        std::vector<T> all(size(), own);
        if (!link_) return all;
        call_roll(sizeof(T));
        link_->gather_all(&own, all.data(), sizeof(T));
        return all;
    }
    template <class T>
    T max(const T& own) const {
        return std::ranges::max(each(own));
    }
    template <class T>
    T min(const T& own) const {
        return std::ranges::min(each(own));
    }
    template <class T>
    T sum(const T& own) const {
        T total{};
        for (const T& part : each(own)) total += part;
        return total;
    }
    bool any(bool own) const { return max<int>(own) != 0; }
    bool all(bool own) const { return !any(!own); }
    template <class T>
    T of_first(const T& own) const {
        return each(own).front();
    }

    /// These take vectors of plain values, or strings. The first rank gets all ranks' items end to end, and
    /// the others none.
    template <class Items>
    Items gather(Items own) const {
        if (!link_) return own;
        const std::vector<Index> counts = each<Index>(std::ssize(own));
        if (!is_first()) {
            exchange({{{0, bytes_of(own)}}}, {});
            return {};
        }
        Index end = 0;
        for (const Index count : counts) end += count;
        own.resize(end);
        std::vector<Message> receives;
        for (int peer = size() - 1; peer > 0; end -= counts[peer--])
            receives.push_back(
                {peer, std::as_writable_bytes(std::span(own).subspan(end - counts[peer], counts[peer]))});
        exchange({}, receives);
        return own;
    }
    /// The first rank's items, for all.
    template <class Items>
    Items broadcast(Items items) const {
        items.resize(of_first(items.size()));
        spread(bytes_of(items));
        return items;
    }
    template <class Items>
    Items gather_all(Items own) const {
        return broadcast(gather(std::move(own)));
    }
    /// Leaves the first rank with the sums, place by place, of all ranks' values.
    void add_up(std::span<double> values) const;

private:
    template <class Items>
    static std::span<std::byte> bytes_of(Items& items) {
        return std::as_writable_bytes(std::span(items));
    }
    void spread(std::span<std::byte> bytes) const;
    /// All ranks must give the same `answer`.
    void call_roll(int answer) const;

    std::shared_ptr<Link> link_;
    Seat seat_;
};

}  // namespace undula
