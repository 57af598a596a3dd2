#include "steps/sandbox.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "common.hpp"

namespace cli {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t native_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t native_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t native_architecture = 0;
#endif

/// The calls that would get around a limit on one process's address space: more processes, or memory that the
/// kernel holds. RLIMIT_NPROC would not do, since it does not bind root.
std::vector<std::uint32_t> refused_calls() {
    std::vector<std::uint32_t> calls{SYS_clone,  SYS_clone3, SYS_unshare, SYS_memfd_create,   SYS_shmget, SYS_msgget,
                                     SYS_semget, SYS_keyctl, SYS_add_key, SYS_io_uring_setup, SYS_bpf};
    calls.insert(calls.end(), {SYS_ptrace, SYS_process_vm_writev});  // Bubblewrap's own process has no such limit.
#if defined(SYS_fork)
    calls.insert(calls.end(), {SYS_fork, SYS_vfork});
#endif
#if defined(SYS_memfd_secret)
    calls.push_back(SYS_memfd_secret);
#endif
    return calls;
}

/// A seccomp program, as the bytes that bubblewrap loads.
std::string system_call_filter() {
    constexpr std::uint32_t first_x32_call = 0x4000'0000;  // The same calls again, under other numbers.
    constexpr sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
    std::vector<sock_filter> program{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, native_architecture, 1, 0),
        refuse,
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, first_x32_call, 0, 1),
        refuse,
    };
    for (const std::uint32_t call : refused_calls()) {
        program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
        program.push_back(refuse);
    }
    program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    return {reinterpret_cast<const char*>(program.data()), program.size() * sizeof(sock_filter)};
}

}  // namespace

nf::result<process_request> sandboxed(const std::vector<std::string>& command, const std::vector<std::string>& files) {
    if (native_architecture == 0) {
        return nf::error{"the sandbox knows the system calls of x86-64 and AArch64 only"};
    }
    std::vector<std::string> arguments{"bwrap"};
    const auto add = [&](const std::vector<std::string>& more) {
        arguments.insert(arguments.end(), more.begin(), more.end());
    };
    add({"--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534", "--hostname", "sandbox"});
    add({"--cap-drop", "ALL", "--seccomp", "3", "--die-with-parent"});
    for (const std::string& file : files) {
        add({"--ro-bind", file, file});
    }
    // The root is a tmpfs, and what is written there would be memory without a limit.
    add({"--remount-ro", "/", "--chdir", "/", "--"});
    add(command);
    return process_request{.arguments = arguments, .descriptor_3 = system_call_filter(), .inherit_environment = false};
}

}  // namespace cli
