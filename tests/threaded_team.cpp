#include "threaded_team.hpp"

#include <gtest/gtest.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace undula::test {
namespace {

struct Post {
    std::mutex turn;
    std::condition_variable_any news;
    /// From one rank to another. A sender waits until its letters are gone.
    std::map<std::pair<int, int>, std::deque<std::shared_ptr<Message>>> letters;
};

class ThreadLink final : public Link {
public:
    ThreadLink(Post& post, int rank, int size) : post_(&post), rank_(rank), size_(size) {}

    int rank() const override { return rank_; }
    int size() const override { return size_; }

    void gather_all(const void* own, void* all, int bytes) override {
        std::vector<Message> sends;
        std::vector<Message> receives;
        for (int peer = 0; peer < size_; ++peer) {
            sends.push_back({peer, std::span(static_cast<std::byte*>(const_cast<void*>(own)), bytes)});
            receives.push_back({peer, std::span(static_cast<std::byte*>(all) + peer * bytes, bytes)});
        }
        start(sends, receives).reset();
    }

    Flight start(std::span<const Message> sends, std::span<const Message> receives) override {
        std::vector<std::weak_ptr<Message>> sent;
        for (const Message& message : sends)
            sent.push_back(
                post_->letters[{rank_, message.peer}].emplace_back(std::make_shared<Message>(message)));
        post_->news.notify_all();
        return {this, [this, sent, wanted = std::vector(receives.begin(), receives.end())](void*) {
                    for (const Message& message : wanted) receive(message);
                    post_->news.wait(post_->turn, [&] {
                        return std::ranges::all_of(sent, &std::weak_ptr<Message>::expired);
                    });
                }};
    }

    std::shared_ptr<Link> split(int /*group*/) override { throw std::logic_error("threads form no groups"); }

private:
    void receive(const Message& message) const {
        auto& box = post_->letters[{message.peer, rank_}];
        post_->news.wait(post_->turn, [&] { return !box.empty(); });
        EXPECT_EQ(box.front()->bytes.size(), message.bytes.size());
        std::ranges::copy(box.front()->bytes, message.bytes.begin());
        box.pop_front();
        post_->news.notify_all();
    }

    Post* post_;
    int rank_;
    int size_;
};

}  // namespace

void on_ranks(int count, const std::function<void(const Team&)>& work) {
    Post post;
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
        threads.emplace_back([&, rank] {
            const std::scoped_lock lock(post.turn);
            work(Team(std::make_shared<ThreadLink>(post, rank, count), {}));
        });
    }
}

}  // namespace undula::test
