#include "core/read/containers/hdf5.hpp"
#include "core/read/containers/json.hpp"
#include "core/read/containers/side_process.hpp"
#include "core/read/containers/zip.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <csignal>
#include <random>
#include <thread>

namespace lutra {
namespace {

using ::testing::ElementsAre;
using testing::errorOf;
using testing::fixture;
using ::testing::HasSubstr;

Hdf5File openFixture(const std::string& name) {
    return Hdf5File::open(fixture("containers/" + name));
}

TEST(Hdf5, ListsDataSetsAtAnyDepthWithoutSoftLinks) {
    std::vector<std::string> paths;
    for (const Hdf5DataSet& dataSet : openFixture("plain.h5").dataSets()) {
        paths.push_back(dataSet.path);
    }
    EXPECT_THAT(paths, ElementsAre("flags", "group/half", "group/matrix", "packed", "scalar", "table", "words"));
}

TEST(Hdf5, ReadsNumbersOfEveryType) {
    const Hdf5File file = openFixture("plain.h5");
    EXPECT_THAT(file.describe("group/matrix").shape, ElementsAre(3, 2));
    EXPECT_THAT(file.readNumbers("alias"), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(file.readNumbers("group/half"), ElementsAre(0.5, -2));
    EXPECT_THAT(file.readNumbers("flags"), ElementsAre(1, 0));
    EXPECT_THAT(file.readNumbers("scalar"), ElementsAre(7));
    EXPECT_EQ(file.readNumbers("packed").back(), 99);
    EXPECT_THAT(errorOf([&] { file.readNumbers("words"); }), HasSubstr("does not hold plain numbers"));
}

TEST(Hdf5, ReadsTheFirstRowsAndOneField) {
    const Hdf5File file = openFixture("plain.h5");
    EXPECT_THAT(file.readNumbers("group/matrix", {.rows = 2}), ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(file.describe("table").fields, ElementsAre("pt", "n"));
    EXPECT_THAT(file.readNumbers("table", {.field = "n"}), ElementsAre(2, 3));
    EXPECT_THAT(errorOf([&] { file.readNumbers("table", {.field = "tag"}); }), HasSubstr("no numeric field 'tag'"));
}

TEST(Hdf5, ReadsTextOfFixedAndVariableLength) {
    const Hdf5File file = Hdf5File::fromBytes(readFile(fixture("containers/plain.h5")));
    EXPECT_THAT(file.readStrings("words"), ElementsAre("one", "zwölf"));
    EXPECT_THAT(file.textAttribute("", "variable").value(), ElementsAre("text"));
    EXPECT_THAT(file.textAttribute("", "fixed").value(), ElementsAre("ab", "c"));
    EXPECT_THAT(file.textAttribute("", "empty").value(), ElementsAre());
    EXPECT_FALSE(file.textAttribute("group", "variable"));
    EXPECT_THAT(errorOf([&] { file.textAttribute("", "number"); }), HasSubstr("is not text"));
}

TEST(Hdf5, KeepsOpenImagesApart) {
    const Hdf5File first = Hdf5File::fromBytes(readFile(fixture("containers/plain.h5")));
    const Hdf5File second = Hdf5File::fromBytes(readFile(fixture("containers/refused.h5")));
    EXPECT_TRUE(first.hasGroup("group"));
    EXPECT_FALSE(second.hasGroup("group"));
}

TEST(Hdf5, ServesSeveralThreads) {
    const Hdf5File file = openFixture("plain.h5");
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (int i = 0; i < 50; ++i) {
                EXPECT_EQ(file.readNumbers("packed").size(), 100U);
            }
        });
    }
}

TEST(Hdf5, NeverReadsAnotherFile) {
    const Hdf5File file = openFixture("refused.h5");
    for (const char* path : {"outside/link/matrix", "by_soft_link", "stored_outside", "virtual"}) {
        EXPECT_THAT(errorOf([&] { file.readNumbers(path); }), HasSubstr("refers to another file")) << path;
    }
    EXPECT_THAT(errorOf([&] { file.dataSets("outside"); }), HasSubstr("refers to another file"));
}

TEST(Hdf5, RefusesLoopsAbsurdSizesAndPlugIns) {
    const Hdf5File file = openFixture("refused.h5");
    EXPECT_FALSE(file.hasDataSet("loop"));
    EXPECT_THAT(errorOf([&] { file.dataSets("cycle"); }), HasSubstr("cycle"));
    EXPECT_THAT(errorOf([&] { file.readNumbers("absurd"); }), HasSubstr("the limit is"));
    EXPECT_THAT(errorOf([&] { file.readNumbers("hollow"); }), HasSubstr("stores only 0"));
    EXPECT_THAT(errorOf([&] { file.readNumbers("plug_in"); }), HasSubstr("save it with gzip"));
    EXPECT_THAT(errorOf([&] { file.readNumbers("vast_chunk"); }), HasSubstr("claims 2147483648 bytes"));
}

TEST(Hdf5, RefusesHarmlessReadsThatAddUp) {
    const Hdf5File file = openFixture("refused.h5");
    EXPECT_EQ(file.readNumbers("hollow_but_small").size(), 1U << 21);
    const auto readOften = [&] {
        for (int i = 0; i < 20; ++i) {
            file.readNumbers("hollow_but_small");
        }
    };
    EXPECT_THAT(errorOf(readOften), HasSubstr("the limit for its size"));
}

TEST(Hdf5, RefusesATruncatedFileWithoutPrinting) {
    const std::string bytes = readFile(fixture("containers/plain.h5"));
    ::testing::internal::CaptureStderr();
    EXPECT_THAT(errorOf([&] { Hdf5File::fromBytes(bytes.substr(0, bytes.size() / 2)); }), HasSubstr("truncated"));
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Hdf5, RefusesAHeapOnWhichTheLibraryWouldNeverReturn) {
    std::string bytes = readFile(fixture("containers/plain.h5"));
    constexpr std::size_t sizeOfFirstObject = 24;
    bytes[bytes.find("GCOL") + sizeOfFirstObject + 1] = 4;
    EXPECT_THAT(errorOf([&] { Hdf5File::fromBytes(bytes).textAttribute("", "variable"); }), HasSubstr("damaged"));
}

TEST(Hdf5, EveryDamagedCopyIsReadOrRefused) {
    const std::string whole = readFile(fixture("containers/plain.h5"));
    std::mt19937 random(1);
    int refused = 0;
    for (int copy = 0; copy < 40; ++copy) {
        std::string bytes = whole;
        for (int flip = 0; flip < 20; ++flip) {
            bytes[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
        }
        try {
            const Hdf5File file = Hdf5File::fromBytes(bytes);
            file.dataSets();
            file.readStrings("words");
            file.readNumbers("packed");
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0);
}

std::vector<std::string> repeatOrCrash(const std::string& word, const int& times) {
    if (times < 0) {
        std::raise(SIGSEGV);
    }
    return {static_cast<std::size_t>(times), word};
}

TEST(SideProcess, ACrashBecomesAnErrorAndSparesOtherProcesses) {
    SideProcess first(2, "it crashed");
    SideProcess second(2, "it crashed too");
    EXPECT_EQ(errorOf([&] { first.call<repeatOrCrash>(std::string("a"), -1); }), "it crashed");
    EXPECT_EQ(errorOf([&] { first.call<repeatOrCrash>(std::string("a"), 1); }), "it crashed");
    EXPECT_THAT(second.call<repeatOrCrash>(std::string("b"), 2), ElementsAre("b", "b"));
}

TEST(Zip, ReadsWhatPythonWrote) {
    const std::string bytes = readFile(fixture("containers/python.zip"));
    const ZipReader archive(bytes);
    EXPECT_THAT(archive.names(), ElementsAre("stored.txt", "folder/packed.txt"));
    EXPECT_EQ(archive.read("stored.txt"), "as it is");
    EXPECT_EQ(archive.read("folder/packed.txt").size(), 1000U);
    EXPECT_THAT(errorOf([&] { archive.read("other"); }), HasSubstr("no entry 'other'"));
    EXPECT_THAT(errorOf([&] { archive.read("folder/packed.txt", 999); }), HasSubstr("limit"));
}

TEST(Zip, ReadsBackWhatItWrote) {
    for (const bool compress : {false, true}) {
        const std::vector<ZipEntry> entries{{"float/größe", std::string("a\0b", 3)}, {"empty", ""}};
        const std::string bytes = writeZip(entries, compress);
        for (const ZipEntry& entry : entries) {
            EXPECT_EQ(ZipReader(bytes).read(entry.name), entry.bytes);
        }
    }
}

TEST(Zip, RefusesDamage) {
    std::string bytes = writeZip({{"entry", "some content"}});
    EXPECT_THAT(errorOf([&] { ZipReader(std::string_view(bytes).substr(0, 50)); }), HasSubstr("truncated"));
    bytes[bytes.find("content")] = 'k';
    EXPECT_THAT(errorOf([&] { ZipReader(bytes).read("entry"); }), HasSubstr("checksum"));
}

TEST(Zip, RefusesAnEntryThatClaimsAGibibyteInATinyArchive) {
    std::string bytes = writeZip({{"entry", std::string(1000, 'a')}}, true);
    constexpr std::size_t sizeInDirectoryEntry = 24;
    bytes.replace(bytes.find("PK\x01\x02") + sizeInDirectoryEntry, 4, std::string("\0\0\0\x40", 4));
    EXPECT_THAT(errorOf([&] { ZipReader(bytes).read("entry"); }), HasSubstr("unpacks to 1073741824 bytes"));
}

TEST(JsonText, ReadsPythonsNumbersButLeavesTextAlone) {
    const Json json = parseJson("\xEF\xBB\xBF"
                                R"({"a": [NaN, Infinity, -Infinity], "NaN": "a \" NaN ["})");
    EXPECT_TRUE(std::isnan(json["a"][0].get<double>()));
    EXPECT_EQ(json["a"][1].get<double>(), HUGE_VAL);
    EXPECT_EQ(json["a"][2].get<double>(), -HUGE_VAL);
    EXPECT_EQ(json["NaN"].get<std::string>(), "a \" NaN [");
}

TEST(JsonText, NamesTheLineOfAFault) {
    EXPECT_THAT(errorOf([] { parseJson("{\n\"a\": NaN,\n\"b\": ,\n}"); }), HasSubstr("line 3: unexpected ','"));
    EXPECT_THAT(errorOf([] { parseJson("[1,\n"); }), HasSubstr("line 2: unexpected end of input"));
    EXPECT_THAT(errorOf([] { parseJson("[1e999]"); }), HasSubstr("overflow"));
}

TEST(JsonText, LimitsNesting) {
    const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    EXPECT_TRUE(parseJson(nested(maxJsonDepth)).is_array());
    EXPECT_THAT(errorOf([&] { parseJson(nested(maxJsonDepth + 1)); }), HasSubstr("nested more than"));
}

} // namespace
} // namespace lutra
