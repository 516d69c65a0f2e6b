// libFuzzer's entry points. run.py shows how to start the program.

#include "tests/fuzz/parsers/parsers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

namespace {

const lutra::fuzz::Parser* chosen = nullptr;

constexpr std::array edgeValues{"0",          "-1",
                                "1",          "2",
                                "3",          "-2",
                                "64",         "127",
                                "65536",      "0.5",
                                "1e30",       "1e-9",
                                "NaN",        "2147483647",
                                "4294967296", "-2147483648",
                                "null",       "true",
                                "false",      "[]",
                                "{}",         "[0]",
                                "[1,1,1]",    "\"\"",
                                "268435456",  "9223372036854775807"};

/// The runs of letters, digits and signs.
std::vector<std::string_view> wordsOf(std::string_view text) {
    std::vector<std::string_view> words;
    const auto inWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; };
    for (auto start = text.begin(); (start = std::find_if(start, text.end(), inWord)) != text.end();) {
        const auto end = std::find_if_not(start, text.end(), inWord);
        words.emplace_back(start, end);
        start = end;
    }
    return words;
}

bool isLiteral(std::string_view word) {
    return word.find_first_not_of("0123456789.-e") == std::string_view::npos || word == "null" || word == "true" ||
           word == "false";
}

/// Changes a literal into an edge value, or a word into another of the text. Changing bytes mostly breaks the syntax,
/// and so never reaches the code behind it.
std::string withOneWordChanged(std::string_view text, std::minstd_rand& random) {
    std::vector<std::string_view> words = wordsOf(text);
    const bool literal = random() % 3 != 0;
    std::erase_if(words, [&](std::string_view word) { return isLiteral(word) != literal; });
    std::string changed(text);
    if (!words.empty()) {
        const std::string_view word = words[random() % words.size()];
        changed.replace(word.data() - text.data(), word.size(),
                        literal ? edgeValues[random() % edgeValues.size()] : words[random() % words.size()]);
    }
    return changed;
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
    std::string names;
    for (const lutra::fuzz::Parser& parser : lutra::fuzz::allParsers()) {
        if (std::count(*words, *words + *count, "--parser=" + std::string(parser.name)) > 0) {
            chosen = &parser;
            return 0;
        }
        names.append(" ").append(parser.name);
    }
    std::fprintf(stderr, "Give --parser=NAME, with one of:%s\n", names.c_str());
    std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    lutra::fuzz::accepts(*chosen, {reinterpret_cast<const char*>(data), size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
    std::minstd_rand random(seed);
    if (size == 0 || random() % 3 == 0) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    if (!chosen->readsText) {
        // A protocol buffer survives only changes that keep its lengths.
        constexpr std::array<std::uint8_t, 8> edgeBytes{0, 1, 2, 3, 4, 7, 0x7f, 0xff};
        data[random() % size] = edgeBytes[random() % edgeBytes.size()];
        return size;
    }
    const std::string changed = withOneWordChanged({reinterpret_cast<const char*>(data), size}, random);
    const std::size_t kept = std::min(changed.size(), capacity);
    std::copy_n(changed.begin(), kept, data);
    return kept;
}
