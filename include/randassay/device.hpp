// The GPU runtime, for host code. It needs no GPU header, and is the same under every back end.
// Everything runs on the current device and its default stream. Failures throw DeviceError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace randassay {

enum class Memory : std::uint8_t { host, pinned, device, managed };

// Whether work on such memory belongs on the GPU.
constexpr bool is_on_device(Memory memory) { return memory >= Memory::device; }

// The rule for all our switches: only the value 1 turns one on.
bool is_environment_variable_set_to_1(const char* name);

namespace device {

// "amd", "nvidia" or "none".
const char* backend();

// Empty when there is a GPU to use. Asking starts the runtime, which can take a second.
std::string why_unavailable();
inline bool available() { return why_unavailable().empty(); }
void require();

// Makes GPU `index` modulo their number the calling thread's current one, if there are any.
void select(unsigned index);

// The calling thread's current GPU.
int current();

struct Properties {
  std::string name;
  int multiprocessors;
  int wave_width;
  std::size_t shared_bytes;  // The most that one block can have.
};
Properties properties();

// Managed memory under ROCRAND_USE_HMM=1, else device memory.
Memory default_memory();

// Where a pointer points. Without a GPU that is always the host.
Memory locate(const void* pointer);

// Refuses more than the GPU has free, since oversubscribed managed memory can hang it.
void* allocate(std::size_t bytes, Memory memory);
void release(void* pointer, Memory memory) noexcept;

// Asks for huge pages under host memory that is not yet touched, if it is large.
void prefer_huge_pages(void* pointer, std::size_t bytes);

// Copies between any kinds of memory, after earlier launches have finished.
void copy(void* to, const void* from, std::size_t bytes);

// Sets bytes of device or managed memory, in order with launches.
void set(void* to, unsigned char byte, std::size_t bytes);

// Waits for all launches, and throws if one failed.
void synchronize();
// Waits for the work on one stream, a hipStream_t or a cudaStream_t.
void wait_for(void* stream);

}  // namespace device
}  // namespace randassay
