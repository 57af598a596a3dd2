// Bursts of every size go through a default thread pool, with pauses and slow tasks between them, and no task may be
// stranded in its queue.
//
//     bursts [ROUNDS [SEED]]

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>

#include <nextfire/nextfire.hpp>

namespace {

namespace nf = nextfire;
using namespace std::chrono_literals;

/// Far more than load explains, and less than the 30 seconds after which an idle worker wakes by itself.
constexpr std::chrono::seconds stranded_after = 20s;

/// Counts down the tasks of one burst.
class countdown {
public:
    explicit countdown(int count) : left_{count} {}

    void arrive() {
        if (--left_ == 0) {
            const std::scoped_lock lock{mutex_};
            ended_.notify_all();
        }
    }

    /// False if no task arrived for `stranded_after`, although some are left.
    bool wait() {
        std::unique_lock lock{mutex_};
        for (int before = left_; !ended_.wait_for(lock, stranded_after, [this] { return left_ <= 0; });) {
            if (left_ == before) {
                return false;
            }
            before = left_;
        }
        return true;
    }

private:
    std::atomic<int> left_;
    std::mutex mutex_;
    std::condition_variable ended_;
};

class sender {
public:
    explicit sender(unsigned seed) : random_{seed} {}

    /// A burst, a pause, and then a lone task, which has no later task to wake a worker for it.
    bool play_round() {
        const bool burst_ran = send(any_size(), below(4) == 0 ? below(4) : 0);
        pause();
        return burst_ran && send(1, 0) && sent_ == ran_;
    }

    [[nodiscard]] long sent() const { return sent_; }

private:
    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    /// From 1 to 4,096, with each order of magnitude as likely as any other.
    int any_size() { return 1 + below(1 << below(13)); }

    void pause() {
        if (below(4) != 0) {
            std::this_thread::sleep_for(std::chrono::microseconds{below(1 << below(15))});
        }
    }

    /// Sends `size` tasks, behind `blockers` that hold their workers until all of those have run.
    bool send(int size, int blockers) {
        const auto burst = std::make_shared<countdown>(size);
        const auto all = std::make_shared<countdown>(size + blockers);
        const bool as_one_batch = below(2) == 0;
        for (int count = 0; count < blockers; ++count) {
            queue(as_one_batch, [burst, all] {
                if (burst->wait()) {
                    all->arrive();
                }
            });
        }
        const int slow_ones = below(3) == 0 ? below(8) : 0;
        for (int count = 0; count < size; ++count) {
            const std::chrono::microseconds length{below(size) < slow_ones ? below(3000) : 0};
            queue(as_one_batch, [this, burst, all, length] {
                std::this_thread::sleep_for(length);
                ++ran_;
                burst->arrive();
                all->arrive();
            });
        }
        sent_ += size;
        jobs_.poll();
        return all->wait();
    }

    /// A batch is the timers that the scheduler hands over at its next poll.
    template <class Work>
    void queue(bool as_one_batch, const Work& work) {
        if (as_one_batch) {
            jobs_.after(0ms, work);
        } else {
            pool_.execute(work);
        }
    }

    std::mt19937 random_;
    long sent_ = 0;
    std::atomic<long> ran_ = 0;
    nf::thread_pool pool_;
    nf::scheduler<nf::manual_clock> jobs_{{}, pool_};
};

}  // namespace

int main(int argc, char** argv) {
    const int rounds = argc > 1 ? std::stoi(argv[1]) : 200;
    const unsigned seed = argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 1;
    auto source = std::make_unique<sender>(seed);
    long tasks = 0;
    for (int round = 1; round <= rounds; ++round) {
        if (!source->play_round()) {
            std::fprintf(stderr, "broken: a task was stranded or ran twice, in round %d of seed %u\n", round, seed);
            std::abort();
        }
        // A pool that has grown large no longer has to grow, so start afresh now and then.
        if (round % 100 == 0) {
            tasks += source->sent();
            source = std::make_unique<sender>(seed + static_cast<unsigned>(round));
        }
    }
    std::printf("%d rounds, %ld tasks\n", rounds, tasks + source->sent());
}
