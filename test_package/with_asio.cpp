#include <chrono>

#include <nextfire/ext/asio.hpp>

int main() {
    nextfire::asio::io_context io;
    nextfire::asio_scheduler jobs;
    const nextfire::asio_driver driver{io, jobs};
    bool has_run = false;
    jobs.after(std::chrono::milliseconds{1}, [&] {
        has_run = true;
        jobs.stop();
    });
    io.run();
    return has_run ? 0 : 1;
}
