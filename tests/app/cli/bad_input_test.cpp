#include "core/base/files.hpp"
#include "core/read/containers/zip.hpp"
#include "core/read/data/array_files.hpp"
#include "tests/app/cli/run_cli.hpp"
#include "tests/support/child_process.hpp"
#include "tests/support/digits_project.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <sys/resource.h>

namespace lutra::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Words = std::vector<std::string>;

std::string repeated(std::string_view piece, std::size_t times) {
    std::string text;
    text.reserve(piece.size() * times);
    for (std::size_t i = 0; i < times; ++i) {
        text += piece;
    }
    return text;
}

/// Runs lutra-cli with 256 MiB more than this process has, and returns what it says.
std::string refusalUnderAMemoryCap(Words words) {
    const ScratchFolder folder;
    words.insert(words.end(), {"--threads", "1"});
    const int exitCode = ChildProcess([&] {
                             rlim_t pages = 0;
                             std::ifstream("/proc/self/statm") >> pages;
                             const rlim_t bytes = pages * sysconf(_SC_PAGESIZE) + (rlim_t{256} << 20);
                             const rlimit limit{bytes, bytes};
                             setrlimit(RLIMIT_AS, &limit);
                             const CliResult result = runCli(words);
                             folder.write("said", result.err);
                             _exit(result.exitCode);
                         }).end();
    EXPECT_EQ(exitCode, 1);
    return readFile(folder / "said");
}

class BadInput : public ::testing::Test, public DigitsProject {
protected:
    std::string x = folder / "data/x.npy";
    std::string y = folder / "data/y.npy";
    std::string digits = example("model.keras");

    /// A Keras model in JSON, with some weights beside it.
    std::string writeModel(const std::string& name, const std::string& json) const {
        scratch.write(name + "_weights.h5", readFile(fixture("keras/keras2/sequential_json/model_weights.h5")));
        return scratch.write(name + ".json", json);
    }

    std::string writeChain(const std::string& name, std::string_view shape, const std::string& layers) const {
        return writeModel(name, fmt::format(R"({{"class_name": "Sequential", "config": {{"layers": [
            {{"class_name": "InputLayer", "config": {{"name": "x", "batch_input_shape": [null, {}]}}}}{}]}}}})",
                                            shape, layers));
    }
};

TEST_F(BadInput, GetsOneMessageWithFileAndCauseAndLeavesTheProjectUntouched) {
    create();
    const std::string before = readFile(path);
    const std::string whole = readFile(digits);
    const std::string samples = readFile(x);
    writeNpy(scratch / "few.npy", readArray(y).slice(0, 7));
    writeNpy(scratch / "narrow.npy", Array({3}, {1, 2, 3}));
    const std::string badType = R"({"Model": {"Precision": "ap_fixed<8,2,AP_ROUND>"}})";

    struct Case {
        Words words;
        std::string file;
        std::string cause;
    };
    const std::vector<Case> cases{
        {{scratch.write("cut.keras", whole.substr(0, whole.size() / 2))}, "cut.keras", "truncated"},
        {{scratch.write("notes.h5", "Dear reader")}, "notes.h5", "not a model that Lutra reads"},
        {{scratch.write("empty.onnx", "")}, "empty.onnx", "empty"},
        {{scratch.write("cut.lutra", before.substr(0, before.size() / 2))}, "cut.lutra", "damaged"},
        {{scratch.write("text.lutra", "Dear reader")}, "text.lutra", "not a Lutra project"},
        {{x}, "x.npy", "give it as data"},
        {{folder}, "work", "is a folder"},
        {{scratch / "absent.h5"}, "absent.h5", "cannot be read"},
        {{fixture("keras/keras2/refused_h5/model.h5")}, "model.h5", "LocallyConnected1D"},
        {{path, "--input", scratch / "narrow.npy"}, "narrow.npy", "shape"},
        {{path, "--input", scratch.write("cut.npy", samples.substr(0, 1000))}, "cut.npy", "cut short"},
        {{path, "--input", x, "--labels", scratch / "few.npy"}, "few.npy", "7 rows"},
        {{path, "--config", scratch.write("type.json", badType)}, "type.json", "AP_ROUND"},
        {{path, "--config", scratch.write("cut.json", "{\"Model\": {")}, "cut.json", "not valid JSON"},
        {{path, "--precision", "ap_fixed<8,"}, "--precision", "ap_fixed<8,"},
    };
    for (const Case& bad : cases) {
        Words words = bad.words;
        words.insert(words.begin(), "sweep");
        words.insert(words.end(), {"--vary", "reuse=1,2", "--project", path});
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 1) << bad.file;
        EXPECT_THAT(result.err, AllOf(StartsWith("error: "), HasSubstr(bad.file), HasSubstr(bad.cause)));
        EXPECT_EQ(result.err.rfind("error: "), 0U) << result.err;
        EXPECT_EQ(result.out, "");
        ASSERT_TRUE(readFile(path) == before) << bad.file;
    }
}

TEST_F(BadInput, AllUnsupportedLayersAreListedAtOnce) {
    EXPECT_THAT(runCli({"inspect", fixture("keras/keras2/refused_h5/model.h5")}).err,
                AllOf(HasSubstr("'masked'"), HasSubstr("'remembering'"), HasSubstr("'code'"), HasSubstr("'local'")));
}

TEST_F(BadInput, AnOutputNeverReplacesAProjectOrWhatTheSourceNeeds) {
    create()->mark({{}, "best"});
    const std::string json = writeModel("net", readFile(fixture("keras/keras2/sequential_json/model.json")));
    const std::string weights = scratch / "net_weights.h5";
    const std::string config = scratch.write("design.json", R"({"Lutra": 1})");
    const std::string link = scratch / "link.npy";
    fs::create_hard_link(y, link);
    const std::vector<Words> slips{{"results", path, "--design", "best", "--output", path},
                                   {"results", path, "--design", "best", "--output", x},
                                   {"results", path, "--design", "best", "--output", link},
                                   {"search", digits, "--random", "99", "--front", "--project", path, "--output", y},
                                   {"predict", path, "--random", "4", "--output", x},
                                   {"predict", digits, "--random", "4", "--config", config, "--output", config},
                                   {"fit", digits, "--input", x, "--output", path},
                                   {"predict", path, "--output", x},
                                   {"predict", json, "--random", "4", "--output", weights}};
    for (const Words& words : slips) {
        const std::string before = readFile(words.back());
        const CliResult result = runCli(words);
        EXPECT_EQ(result.exitCode, 2) << words[0];
        EXPECT_THAT(result.err, HasSubstr("would replace"));
        EXPECT_TRUE(readFile(words.back()) == before) << words[0];
    }
    const std::string both = folder / "new.lutra";
    EXPECT_THAT(runCli({"search", path, "--max-loss", "auc=0.01", "--project", both, "--output", both}).err,
                HasSubstr("would replace a project"));
}

TEST_F(BadInput, AnOutputThatCannotBeWrittenIsRefusedBeforeTheWork) {
    const std::string project = folder / "new.lutra";
    for (const auto& [output, cause] :
         {std::pair(folder / "absent" / "best.json", "there is no folder"), std::pair(folder, "it is a folder")}) {
        const CliResult result =
            runCli({"search", digits, "--input", x, "--front", "--project", project, "--output", output});
        EXPECT_EQ(result.exitCode, 1);
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_FALSE(fs::exists(project));
    }
}

TEST_F(BadInput, AWriteProtectedOutputStays) {
    const fs::path kept = scratch.write("kept.npy", "precious");
    fs::permissions(kept, fs::perms::owner_read | fs::perms::others_read);
    fs::permissions(scratch.path(), fs::perms::all);
    const std::string copy = scratch.write("model.keras", readFile(digits));
    const int exitCode = ChildProcess([&] {
                             constexpr uid_t nobody = 65534;
                             if (geteuid() == 0 && setuid(nobody) != 0) {
                                 _exit(3);
                             }
                             const CliResult result =
                                 runCli({"predict", copy, "--random", "4", "--threads", "1", "--output", kept});
                             _exit(result.err.find("write-protected") == std::string::npos ? 4 : result.exitCode);
                         }).end();
    EXPECT_EQ(exitCode, 1);
    EXPECT_EQ(readFile(kept), "precious");
}

TEST_F(BadInput, ANameNeverSteersTheTerminal) {
    const std::string named = writeChain("named", "4", R"(, {"class_name": "Activation", "config":
        {"name": "a\u001b[31m\r\u009b\u0007z", "activation": "relu"}})");
    for (const Words& words : {Words{"inspect", named}, Words{"estimate", named},
                               Words{"trace", named, "--random", "50", "--precision", "<3,1>"}}) {
        EXPECT_THAT(runCli(words).out, AllOf(HasSubstr("a?[31m???z"), ::testing::Not(HasSubstr("\x1b")))) << words[0];
    }
    EXPECT_THAT(runCli({"inspect", named, "--json"}).out, HasSubstr(R"("a\u001b[31m\r\u009b\u0007z")"));
}

TEST_F(BadInput, AFileBeyondTheSizeLimitIsNotRead) {
    const fs::path vast = scratch.write("vast.onnx", "");
    fs::resize_file(vast, maxFileBytes + 1);
    EXPECT_THAT(refusalUnderAMemoryCap({"inspect", vast}), HasSubstr("the limit is 2147483648"));
}

TEST_F(BadInput, ZipBombsAreRefusedUnderAMemoryCap) {
    const std::string zeros = writeZip({{"config.json", std::string((64 << 20) + 1, ' ')}}, true);
    EXPECT_THAT(refusalUnderAMemoryCap({"inspect", scratch.write("blank.keras", zeros)}), HasSubstr("unpacks to"));
    const std::string objects = writeZip({{"config.json", '[' + repeated("{},", 5'000'000) + "{}]"}}, true);
    EXPECT_THAT(refusalUnderAMemoryCap({"inspect", scratch.write("busy.keras", objects)}),
                HasSubstr("more than 4000000 values"));
}

TEST_F(BadInput, AbsurdModelsAreRefusedUnderAMemoryCap) {
    const std::string relu = R"(, {"class_name": "ReLU", "config": {}})";
    const std::string blowUp = R"(, {"class_name": "UpSampling2D", "config": {"size": [20000, 20000]}})";
    const std::string cycle = R"({"class_name": "Model", "config": {"input_layers": [["x", 0, 0]],
        "output_layers": [["a", 0, 0]], "layers": [
        {"class_name": "InputLayer", "name": "x", "config": {"batch_input_shape": [null, 2]}},
        {"class_name": "ReLU", "name": "a", "config": {}, "inbound_nodes": [[["a", 0, 0]]]}]}})";
    const std::vector<std::pair<std::string, std::string>> cases{
        {writeChain("wide", "100000, 100000", relu), "more than 134217728 elements"},
        {writeChain("growing", "8, 8, 1", blowUp), "limit"},
        {writeChain("axes", "1" + repeated(", 1", 12), relu), "the limit is 12"},
        {writeChain("long", "4", repeated(relu, maxLayers)), "more than 20000 layers"},
        {writeModel("deep", "{\"class_name\": " + repeated("[", 100000)), "nested more than 200"},
        {writeModel("cycle", cycle), "cycle"},
    };
    for (const auto& [file, cause] : cases) {
        EXPECT_THAT(refusalUnderAMemoryCap({"inspect", file}),
                    AllOf(HasSubstr(fs::path(file).filename()), HasSubstr(cause)));
    }
}

TEST_F(BadInput, AnOversizedJsonModelIsRefusedUnread) {
    const std::string file = writeModel("huge", "{\"class_name\": ");
    fs::resize_file(file, 1 << 30);
    EXPECT_THAT(refusalUnderAMemoryCap({"inspect", file}), HasSubstr("the limit is 268435456"));
}

TEST_F(BadInput, AbsurdDataIsRefusedUnderAMemoryCap) {
    std::string header = readFile(x).substr(0, 128);
    header.replace(header.find("(600, 64), }"), 21, "(999999999999, 64), }");
    EXPECT_THAT(refusalUnderAMemoryCap({"evaluate", digits, "--input", scratch.write("claim.npy", header)}),
                AllOf(HasSubstr("claim.npy"), HasSubstr("cut short")));
    EXPECT_THAT(refusalUnderAMemoryCap({"evaluate", digits, "--input", fixture("containers/linked.h5")}),
                AllOf(HasSubstr("linked.h5"), HasSubstr("refers to another file")));
    EXPECT_THAT(refusalUnderAMemoryCap({"evaluate", digits, "--random", "2000000000"}), HasSubstr("random"));
}

TEST_F(BadInput, AbsurdConfigsAreRefusedUnderAMemoryCap) {
    std::string aliases = "a0: &a0 " + std::string(1 << 20, 'x') + '\n';
    for (int level = 1; level < 12; ++level) {
        aliases += fmt::format("a{0}: &a{0} {{p: *a{1}, q: *a{1}, r: *a{1}}}\n", level, level - 1);
    }
    const std::vector<std::pair<std::string, std::string>> cases{
        {aliases, "aliases stand for more"},
        {"Model: [" + repeated("1,", 2'000'000) + "1]", "more than 1000000 entries"},
        {repeated("{a: ", 20) + repeated("}", 20), "nested more than 16"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(refusalUnderAMemoryCap({"inspect", digits, "--config", scratch.write("design.yml", text)}),
                    AllOf(HasSubstr("design.yml"), HasSubstr(cause)));
    }
}

} // namespace
} // namespace lutra::testing
