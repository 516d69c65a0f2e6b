#include "core/base/files.hpp"
#include "core/read/data/array_files.hpp"
#include "core/read/data/data_file.hpp"
#include "core/read/data/npy/npy.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace lutra::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::vector<double> features{-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75};

Array unusual(const std::string& selector) {
    return readArray(fixture("data/unusual.npz"), selector);
}

std::string npyWithHeader(const std::string& header) {
    return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(64, 0);
}

TEST(Npy, ReadsEveryDtypeInBothByteAndMemoryOrders) {
    const DataFile file(fixture("data/layouts.npz"));
    ASSERT_EQ(file.arrays().size(), 52);
    for (const StoredArray& stored : file.arrays()) {
        std::vector<double> expected(24);
        std::iota(expected.begin(), expected.end(), stored.name.starts_with('u') ? 0 : -5);
        const Array array = file.read(stored.name).numbers;
        EXPECT_THAT(stored.shape, ElementsAre(2, 3, 4));
        EXPECT_EQ(array.sampleShape(), (Shape{3, 4})) << stored.name;
        EXPECT_EQ(array.toVector(), expected) << stored.name;
    }
}

TEST(Npy, ReadsBooleansAndTheExtremesOfFloat16) {
    EXPECT_THAT(unusual("flags").toVector(), ElementsAre(1, 0, 1));
    EXPECT_THAT(unusual("halves").toVector(), ElementsAre(65504, 0x1p-24, -0.333251953125));
}

TEST(Npy, ReadsText) {
    for (const char* name : {"unicode", "unicode_big", "bytes"}) {
        EXPECT_THAT(DataFile(fixture("data/unusual.npz")).read(name).words.at(0),
                    ElementsAre("quark", "gluon", "tøp", "gluon"));
    }
}

TEST(Npy, FieldsOfRecordsAreColumns) {
    EXPECT_EQ(unusual("records:pt-phi").toVector(), features);
    EXPECT_THAT(unusual("records:label").toVector(), ElementsAre(0, 1, 2, 0));
}

TEST(Npy, RefusesWhatIsNoSamplesAndSaysWhy) {
    const std::map<std::string, std::string> causes{
        {"pickled", "unusual.npz:pickled: the array holds pickled Python objects"},
        {"imaginary", "complex numbers"},
        {"dates", "'<M8[D]' holds neither numbers nor text"},
        {"scalar", "a single value"},
        {"empty", "its shape is (0, 3)"},
        {"gaps", "row 1 (from 0), column 3: NaN"},
        {"endless", "row 0 (from 0), column 2: infinity"},
        {"unicode", "'quark' is not a number"},
        {"absent", "there is no array 'absent'. It holds flags (3,), halves (3,)"},
        {"", "several arrays"},
    };
    for (const auto& entry : causes) {
        EXPECT_THAT(errorOf([&] { unusual(entry.first); }), HasSubstr(entry.second));
    }
}

TEST(Npy, RefusesEveryTruncation) {
    const std::string whole = readFile(fixture("data/features.npy"));
    for (std::size_t length = 6; length < whole.size(); ++length) {
        EXPECT_THAT(errorOf([&] { readNpy(FileBytes::of(whole.substr(0, length))); }), HasSubstr("cut short"));
    }
}

TEST(Npy, RefusesAbsurdHeadersBeforeAllocating) {
    const auto errorFor = [](const std::string& descr, const std::string& shape) {
        const std::string header = "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}";
        return errorOf([&] { readNpy(FileBytes::of(npyWithHeader(header))); });
    };
    EXPECT_EQ(errorFor("'<f8'", "(2L, 4L)"), "(no error)");
    EXPECT_THAT(errorFor("'>f8'", "(9223372036854775807, 4)"), HasSubstr("cut short"));
    EXPECT_NE(errorFor("'<f8'", "(1, 4294967297)"), "(no error)");
    EXPECT_THAT(errorFor("'<f8'", "(-1, 4)"), HasSubstr("damaged"));
    EXPECT_THAT(errorFor("'<f0'", "(1,)"), HasSubstr("dtype"));
    EXPECT_THAT(errorFor(std::string(100, '['), "(1,)"), HasSubstr("damaged"));
}

TEST(Npy, NamesTheLimitOfItsHeader) {
    const std::string file = std::string("\x93NUMPY\2\0\0\0\x08\0", 12) + std::string(1 << 19, ' ');
    EXPECT_THAT(errorOf([&] { readNpy(FileBytes::of(file)); }), HasSubstr("the limit is 256 KiB"));
}

TEST(Npy, WritesTheBytesThatNumpyWrites) {
    EXPECT_EQ(toNpy(Array({3}, features)), readFile(fixture("data/features.npy")));
}

TEST(Npy, ViewsTheBytesThatWereReadWithoutCopying) {
    Array array;
    {
        const FileBytes bytes = FileBytes::open(fixture("data/features.npy"));
        array = readNpy(bytes).numbers;
        EXPECT_EQ(array.data(), bytes.view.data() + 128);
    }
    EXPECT_EQ(array.toVector(), features);
}

TEST(DataFiles, ALargeArrayOutlastsTheRewritingOfItsFile) {
    const ScratchFolder folder;
    constexpr std::size_t rows = 9 << 20;
    const auto file = folder.write("x.npy", toNpy(Array({}, std::vector(rows, 1.5))));
    const Array array = readArray(file);
    std::filesystem::resize_file(file, 200);
    EXPECT_THAT(array.slice(rows - 1, 1).toVector(), ElementsAre(1.5));
}

TEST(DataFiles, ArraysOfOneFileAreNeverTakenFromTwoVersionsOfIt) {
    const ScratchFolder folder;
    const auto path = folder.write("jets.h5", readFile(fixture("data/jets.h5")));
    const DataFile file(path);
    file.read("test/plain");
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) + std::chrono::seconds(1));
    EXPECT_THAT(errorOf([&] { file.read("flags"); }), HasSubstr("changed while it was read"));
}

TEST(ArrayFiles, WhatIsWrittenReadsBackExactly) {
    const ScratchFolder folder;
    const Array array({2}, {0.1, -1e-300, 1.0 / 3, 123456789.125});
    for (const char* name : {"a.npy", "a.csv", "a.tsv", "a.dat"}) {
        writeArray(folder / name, array);
        EXPECT_EQ(readArray(folder / name).toVector(), array.toVector()) << name;
    }
    writeNpz(folder / "a.npz", {{"float/a:0", array}, {"fixed/a:0", array.slice(1, 1)}});
    EXPECT_EQ(readArray(folder / "a.npz", "float/a:0").toVector(), array.toVector());
    EXPECT_THAT(readArray(folder / "a.npz", "fixed/a:0:2").toVector(), ElementsAre(123456789.125));
}

TEST(Hdf5Data, ReadsPlainChunkedAndCompoundDataSets) {
    for (const char* selector : {"test/plain", "/test/big", "test/halves", "test/packed", "records:pt,eta,phi"}) {
        EXPECT_EQ(readArray(fixture("data/jets.h5"), selector).toVector(), features) << selector;
    }
    EXPECT_THAT(readArray(fixture("data/jets.h5"), "flags").toVector(), ElementsAre(1, 0, 1, 0));
    EXPECT_EQ(DataFile(fixture("data/jets.h5")).read("names").words.at(0)[2], "tøp");
}

TEST(Hdf5Data, PlainRealsAreNotConverted) {
    EXPECT_EQ(readArray(fixture("data/jets.h5"), "test/plain").element(), Array::Element::Float32);
}

TEST(DataFiles, ForeignFilesAreNamedForWhatTheyAre) {
    const ScratchFolder folder;
    const auto errorFor = [&](const char* name, std::string_view bytes) {
        return errorOf([&] { readArray(folder.write(name, bytes)); });
    };
    EXPECT_THAT(errorFor("x.pkl", "\x80\x04\x95"), HasSubstr("x.pkl: it is a Python pickle"));
    EXPECT_THAT(errorFor("x.npy", "1,2,3\n"), HasSubstr("does not start as a .npy file does"));
    EXPECT_THAT(errorFor("x.bin", std::string(50, '\0')), HasSubstr("not a data file"));
    EXPECT_THAT(errorFor("x.csv", ""), HasSubstr("the file is empty"));
    EXPECT_THAT(errorFor("x.h5", readFile(fixture("data/jets.h5")).substr(0, 900)), HasSubstr("truncated"));
    EXPECT_THAT(errorOf([&] { readArray(folder / "none.npy"); }), HasSubstr("none.npy: cannot be read"));
}

} // namespace
} // namespace lutra::testing
