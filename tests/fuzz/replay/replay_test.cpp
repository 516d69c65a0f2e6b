// Runs the fuzzer's cases in the ordinary build. A file's name says what must become of it: read-... or refused-...

#include "core/base/files.hpp"
#include "tests/fuzz/parsers/parsers.hpp"
#include "tests/support/files.hpp"

#include <gtest/gtest.h>

namespace lutra::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> casesOf(const Parser& parser) {
    return {fs::directory_iterator(testing::sourceFolder() / "tests/fuzz/cases" / parser.name), {}};
}

TEST(FuzzCases, AreReadOrRefusedAsTheirNamesSay) {
    for (const Parser& parser : allParsers()) {
        EXPECT_FALSE(casesOf(parser).empty()) << parser.name;
        for (const fs::path& file : casesOf(parser)) {
            SCOPED_TRACE(file.string());
            EXPECT_EQ(accepts(parser, readFile(file)), file.filename().string().starts_with("read-"));
        }
    }
}

TEST(FuzzCases, CutShortAnywhereTheyAreReadOrRefused) {
    constexpr std::size_t mostCuts = 100;
    for (const Parser& parser : allParsers()) {
        for (const fs::path& file : casesOf(parser)) {
            const std::string bytes = readFile(file);
            for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / mostCuts) {
                EXPECT_NO_THROW(accepts(parser, bytes.substr(0, size))) << file << " cut to " << size;
            }
        }
    }
}

} // namespace
} // namespace lutra::fuzz
