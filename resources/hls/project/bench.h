// SPDX-License-Identifier: 0BSD
// Reads samples, writes the firmware's outputs and compares them with the emulator's. Numbers are exact decimals, and
// never pass through floating point.
#ifndef LUTRA_BENCH_H
#define LUTRA_BENCH_H

#include <ap_fixed.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace lutra {

// Digits and bits are strings of the values 0 to 9, or 0 and 1, with the lowest first.

inline void multiply_add(std::string& digits, int factor, int carry) {
    for (size_t i = 0; i < digits.size() || carry != 0; i++) {
        if (i == digits.size()) {
            digits += char(0);
        }
        carry += digits[i] * factor;
        digits[i] = char(carry % 10);
        carry /= 10;
    }
}

// Returns the remainder.
inline char halve(std::string& digits) {
    int rest = 0;
    for (size_t i = digits.size(); i-- > 0;) {
        rest = rest * 10 + digits[i];
        digits[i] = char(rest / 2);
        rest %= 2;
    }
    return char(rest);
}

inline void negate(std::string& bits) {
    bool flip = false;
    for (size_t i = 0; i < bits.size(); i++) {
        const bool bit = bits[i] != 0;
        bits[i] = bit != flip;
        flip = flip || bit;
    }
}

inline std::string to_bits(const std::string& decimal, int width, int fraction) {
    std::string digits;
    size_t places = 0;
    for (size_t i = decimal.size(); i-- > 0 && decimal[i] != '-';) {
        if (decimal[i] == '.') {
            places = digits.size();
        } else {
            digits += char(decimal[i] - '0');
        }
    }
    for (int i = 0; i < fraction; i++) {
        multiply_add(digits, 2, 0);
    }
    digits.erase(0, places);
    for (int i = 0; i > fraction; i--) {
        halve(digits);
    }
    std::string bits;
    for (int i = 0; i < width; i++) {
        bits += halve(digits);
    }
    if (decimal[0] == '-') {
        negate(bits);
    }
    return bits;
}

inline std::string to_decimal(std::string bits, bool is_signed, int fraction) {
    const bool negative = is_signed && bits[bits.size() - 1] != 0;
    if (negative) {
        negate(bits);
    }
    std::string digits;
    for (size_t i = bits.size(); i-- > 0;) {
        multiply_add(digits, 2, bits[i]);
    }
    // Halving is multiplying by five and moving the point.
    for (int i = 0; i < std::abs(fraction); i++) {
        multiply_add(digits, fraction > 0 ? 5 : 2, 0);
    }
    const size_t places = fraction > 0 ? fraction : 0;
    if (digits.size() <= places) {
        digits.resize(places + 1);
    }
    size_t last = 0;
    while (last < places && digits[last] == 0) {
        last++;
    }
    std::string decimal = negative ? "-" : "";
    for (size_t i = digits.size(); i-- > last;) {
        if (i + 1 == places) {
            decimal += '.';
        }
        decimal += char('0' + digits[i]);
    }
    return decimal;
}

// `order` gives the place in a port of each element of the model file's layout. It is null if the two agree.
class bench {
public:
    bench()
        : inputs(open("tb_data/inputs.txt", "r")), expected(open("tb_data/expected.txt", "r")),
          outputs(open("csim_output.txt", "w")) {}

    bool next_sample() {
        if (column > 0) {
            std::fputc('\n', outputs);
        }
        column = 0;
        char first;
        if (std::fscanf(inputs, " %c", &first) != 1) {
            return false;
        }
        std::ungetc(first, inputs);
        samples++;
        return true;
    }

    template <class T, int Size>
    void load(T (&port)[Size], const int* order) {
        for (int i = 0; i < Size; i++) {
            const std::string bits = to_bits(next_number(inputs), T::width, T::width - T::iwidth);
            for (unsigned bit = 0; bit < bits.size(); bit++) {
                port[order ? order[i] : i][bit] = bits[bit] != 0;
            }
        }
    }

    template <class T, int Size>
    void check(const char* name, const T (&port)[Size], const int* order) {
        for (int i = 0; i < Size; i++) {
            compare(name, i, decimal_of(port[order ? order[i] : i]));
        }
    }

    void check_drained(const char* name, bool is_empty) {
        if (!is_empty) {
            std::printf("sample %d: words are left in %s\n", samples, name);
            faults++;
        }
    }

    // A packet is two samples, so that TLAST is seen both high and low.
    bool ends_packet() const { return samples % 2 == 0; }

    void check_last(const char* name, bool last) {
        if (last != ends_packet()) {
            std::printf("sample %d: TLAST of %s is not the input's\n", samples, name);
            faults++;
        }
    }

    // The exit status.
    int finish() {
        char extra;
        if (std::fscanf(expected, " %c", &extra) == 1 || samples == 0) {
            stop("tb_data/inputs.txt has too few samples");
        }
        if (std::fclose(outputs) != 0) {
            stop("csim_output.txt cannot be written");
        }
        if (faults > 0) {
            std::printf("FAILED: %ld differences from the emulator in %ld outputs\n", faults, values);
            return 1;
        }
        std::printf("PASSED: all %ld outputs of %d samples equal the emulator's, bit for bit\n", values, samples);
        return 0;
    }

private:
    static void stop(const char* cause) {
        std::printf("FAILED: %s\n", cause);
        std::exit(1);
    }

    static std::FILE* open(const char* path, const char* mode) {
        std::FILE* file = std::fopen(path, mode);
        if (!file) {
            std::perror(path);
            stop("a file of the test bench cannot be opened");
        }
        return file;
    }

    static std::string next_number(std::FILE* file) {
        char number[1024];
        if (std::fscanf(file, " %1023[-.0123456789]", number) != 1) {
            stop("a file in tb_data is cut short, or holds something other than plain decimals");
        }
        return number;
    }

    template <int W, int I, bool S, ap_q_mode Q, ap_o_mode O>
    static std::string decimal_of(const ap_fixed_base<W, I, S, Q, O, 0>& value) {
        std::string bits;
        for (unsigned bit = 0; bit < unsigned(W); bit++) {
            bits += char(value[bit]);
        }
        return to_decimal(bits, S, W - I);
    }

    void compare(const char* name, int element, const std::string& got) {
        const long most_shown = 10;
        const std::string wanted = next_number(expected);
        std::fprintf(outputs, column++ == 0 ? "%s" : " %s", got.c_str());
        values++;
        if (got != wanted && faults++ < most_shown) {
            std::printf("sample %d: %s[%d] is %s, and the emulator gave %s\n", samples, name, element, got.c_str(),
                        wanted.c_str());
        }
    }

    std::FILE* inputs;
    std::FILE* expected;
    std::FILE* outputs;
    int samples = 0;
    int column = 0;
    long values = 0;
    long faults = 0;
};

} // namespace lutra

#endif
