/* usage: cub_sort [KEY_COUNT]
 * Times CUB's DeviceRadixSort on the keys that `upend devices --test` sorts: 64-bit pairs of a
 * term and a position, sorted on the term's bits. Prints one JSON object. */
#include "device/sample.h"
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>
#include <vector>

namespace
{
constexpr int timed_rounds = 20;
constexpr int term_shift = 32;

[[noreturn]] void fail(const char *cause)
{
    std::printf("{\"error\": \"%s\"}\n", cause);
    std::exit(EXIT_FAILURE);
}

void check(cudaError_t code)
{
    if (code != cudaSuccess)
        fail(cudaGetErrorString(code));
}

/* Device memory lives until the program ends. */
template <typename T> T *allocate(size_t count)
{
    T *memory;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return memory;
}

/* Sorts `keys`, and returns the mean seconds of a sort on the device's clock. */
double time_sort(std::vector<uint64_t> &keys)
{
    const int count = static_cast<int>(keys.size());
    const size_t bytes = keys.size() * sizeof(uint64_t);
    cub::DoubleBuffer<uint64_t> buffers(allocate<uint64_t>(count), allocate<uint64_t>(count));
    size_t scratch_bytes = 0;
    const auto sort = [&](void *scratch) {
        check(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, buffers, count, term_shift,
                                             term_shift + SAMPLE_TERM_BITS));
    };
    sort(nullptr); /* Only asks for the size of the scratch. */
    char *scratch = allocate<char>(scratch_bytes);

    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    double seconds = 0;
    for (int round = 0; round <= timed_rounds; round++) {
        check(cudaMemcpy(buffers.Current(), keys.data(), bytes, cudaMemcpyHostToDevice));
        check(cudaEventRecord(start));
        sort(scratch);
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float milliseconds;
        check(cudaEventElapsedTime(&milliseconds, start, end));
        if (round > 0) /* The first loads the kernels. */
            seconds += milliseconds / 1e3;
    }
    check(cudaMemcpy(keys.data(), buffers.Current(), bytes, cudaMemcpyDeviceToHost));
    return seconds / timed_rounds;
}
} // namespace

int main(int argc, char **argv)
{
    const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : long{SAMPLE_TOKENS};
    if (count < 1 || count > 1L << 30)
        fail("KEY_COUNT must be from 1 to 2^30");
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));

    std::vector<uint64_t> keys(count);
    for (long position = 0; position < count; position++)
        keys[position] = uint64_t{sample_term(position, SAMPLE_TERM_BITS)} << term_shift | position;
    const double seconds = time_sort(keys);
    if (!std::is_sorted(keys.begin(), keys.end()))
        fail("the keys came back out of order");

    std::printf("{\"device\": \"%s\", \"keys\": %ld, \"term_bits\": %d, \"sort_keys_per_second\": %.0f}\n",
                device.name, count, SAMPLE_TERM_BITS, count / seconds);
}
