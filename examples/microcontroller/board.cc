// Start-up, heap and platform for the board of board.ld. It talks to a debugger or to QEMU by semihosting.
#include <allot/platform.h>

#include <algorithm>
#include <array>
#include <string>

extern "C" {
extern char stack_start[], stack_end[], data_source[], data_start[], data_end[], bss_start[], bss_end[], ram_end[];
extern void (*__init_array_start[])(), (*__init_array_end[])();
[[gnu::used]] void* __dso_handle = nullptr;
int Main() asm("main");
}

namespace {

enum Request { kWriteCharacter = 0x03, kCentiseconds = 0x10, kExit = 0x20 };

int AskHost(Request request, const void* argument) {
  register int r0 asm("r0") = request;
  register const void* r1 asm("r1") = argument;
  asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

char* heap_end = bss_end;

}  // namespace

int64_t allot::platform::Nanoseconds() { return AskHost(kCentiseconds, nullptr) * int64_t{10'000'000}; }

void allot::platform::WriteLog(LogLevel /*level*/, std::string_view line) {
  for (const char& character : line) AskHost(kWriteCharacter, &character);
  AskHost(kWriteCharacter, "\n");
}

// Link-time optimization does not see that the C library calls these, hence `used`.
extern "C" {

[[gnu::used]] void* _sbrk(ptrdiff_t bytes) {
  return bytes > ram_end - heap_end ? reinterpret_cast<void*>(-1) : (heap_end += bytes) - bytes;
}

[[noreturn, gnu::used]] void _exit(int status) {
  constexpr int kApplicationExit = 0x20026;
  const std::array block = {kApplicationExit, status};
  for (;;) AskHost(kExit, block.data());
}

[[noreturn, gnu::used]] void abort() {
  allot::platform::WriteLog(allot::LogLevel::kError, "a fault, or out of memory");
  _exit(3);
}

[[noreturn]] void Reset() {
  *reinterpret_cast<volatile uint32_t*>(0xE000ED88) = 0xF << 20;  // Turns the floating-point unit on.
  std::copy(data_source, data_source + (data_end - data_start), data_start);
  std::fill(bss_start, bss_end, 0);
  constexpr char kUnused = 0x5A;
  std::fill(stack_start, stack_end - 256, kUnused);
  std::for_each(__init_array_start, __init_array_end, [](auto construct) { construct(); });

  const int status = Main();
  const char* deepest = std::find_if(stack_start, stack_end, [](char byte) { return byte != kUnused; });
  allot::platform::WriteLog(allot::LogLevel::kInfo, "RAM: " + std::to_string(heap_end - stack_start) +
                                                        " bytes, with a heap of " + std::to_string(heap_end - bss_end) +
                                                        "; " + std::to_string(stack_end - deepest) +
                                                        " of the stack were used");
  _exit(status);
}

// The stack, reset, the non-maskable interrupt and a hard fault.
[[gnu::section(".vectors"), gnu::used]] const void* const kVectors[] = {
    stack_end, reinterpret_cast<void*>(Reset), reinterpret_cast<void*>(abort), reinterpret_cast<void*>(abort)};

}  // extern "C"
