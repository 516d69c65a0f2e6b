#include "core/hardware/schedule/schedule.hpp"

#include "core/base/files.hpp"
#include "core/compile/lower/lower.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

namespace lutra {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Layer dense(std::string name, int inputs, int outputs) {
    return testing::denseLayer(std::move(name), Tensor::filled({inputs, outputs}, 0.25), Tensor::filled({outputs}, 0));
}

Design designWith(const char* strategy, int reuse) {
    Design design;
    design.set(Scope::model(), knobs::strategy, std::string(strategy));
    design.set(Scope::model(), knobs::reuse, reuse);
    return design;
}

Schedule scheduleOf(const Model& model, const Design& design) {
    return schedule(model, compile(model, design), design);
}

TEST(Reuse, LegalFactorsDivideTheInputsOrAreWholeSums) {
    EXPECT_THAT(legalReuseFactors(6, 4), ElementsAre(1, 2, 3, 6, 12, 24));
    EXPECT_THAT(legalReuseFactors(1, 1), ElementsAre(1));
}

TEST(Reuse, UnderResourceMovesToTheNearestAndTheSmallerOnATie) {
    const Model model = testing::chainModel({6}, {dense("fc", 6, 4)});
    for (const auto& [wanted, legal] : {std::pair(5, 6), {9, 6}, {10, 12}, {1000, 24}}) {
        const Schedule scheduled = scheduleOf(model, designWith("resource", wanted));
        EXPECT_EQ(scheduled.products.front().reuse, legal);
        EXPECT_EQ(scheduled.products.front().multipliers, 24 / legal);
        EXPECT_THAT(
            scheduled.notices,
            ElementsAre(fmt::format("fc: reuse factor {} is not legal for 6 x 4 weights; using {}", wanted, legal)));
        EXPECT_EQ(scheduled.findSetting(1, knobs::reuse)->value, Setting(legal));
    }
}

TEST(Reuse, UnderLatencyAnyFactorStands) {
    const Schedule scheduled = scheduleOf(testing::chainModel({6}, {dense("fc", 6, 4)}), designWith("latency", 5));
    EXPECT_EQ(scheduled.products.front().multipliers, 5);
    EXPECT_THAT(scheduled.notices, IsEmpty());
    EXPECT_THAT(scheduled.findSetting(1, knobs::reuse)->legalValues, Contains(5));
}

TEST(Reuse, ManyMovesAreSummarised) {
    std::vector<Layer> chain;
    for (int i = 0; i < 9; ++i) {
        chain.push_back(dense(fmt::format("fc{}", i), 2, 2));
    }
    const Notices notices = scheduleOf(testing::chainModel({2}, chain), designWith("resource", 3)).notices;
    ASSERT_EQ(notices.size(), 6U);
    EXPECT_THAT(notices.back(), HasSubstr("4 more reuse factors"));
}

TEST(Reuse, TheStatesProductHasItsOwnFactor) {
    const layers::Recurrent::Direction direction{.kernel = {Tensor::filled({2, 12}, 0.25)},
                                                 .recurrentKernel = {Tensor::filled({3, 12}, 0.25)}};
    const Model model =
        testing::chainModel({5, 2}, {{.name = "lstm", .operation = layers::Recurrent{.directions = {direction}}}});
    Design design = designWith("resource", 6);
    const EffectiveSetting followed = *scheduleOf(model, design).findSetting(1, knobs::recurrentReuse);
    EXPECT_TRUE(followed.automatic);
    EXPECT_EQ(followed.value, Setting(6));

    design.set(Scope::layer("lstm"), knobs::recurrentReuse, 9);
    const Schedule scheduled = scheduleOf(model, design);
    ASSERT_EQ(scheduled.products.size(), 2U);
    for (const ProductSchedule& product : scheduled.products) {
        EXPECT_EQ(product.inputs, product.recurrent ? 3 : 2);
        EXPECT_EQ(product.reuse, product.recurrent ? 9 : 6);
    }
}

TEST(Schedule, AForkHasALinkForEachReader) {
    ModelBuilder builder("skip", Framework::Keras3);
    const Operand input = builder.add({.name = "x", .operation = layers::Input{{5, 3}}});
    Layer inner = dense("fc", 3, 3);
    inner.operands = {input};
    const Operand sum =
        builder.add({.name = "add", .operation = layers::Merge{}, .operands = {input, builder.add(inner)}});
    const Schedule scheduled = scheduleOf(std::move(builder).finish({sum}), {});

    std::vector<std::pair<int, int>> ends;
    for (const Link& link : scheduled.links) {
        ends.emplace_back(link.from, link.to);
        EXPECT_EQ(link.lanes, 5 * 3);
    }
    EXPECT_EQ(ends, (std::vector<std::pair<int, int>>{{noStage, 0}, {0, 1}, {0, 2}, {1, 2}, {2, noStage}}));
    EXPECT_TRUE(scheduled.stages.front().isFork());
    EXPECT_THAT(scheduled.layers(), ElementsAre(1, 2));
    EXPECT_EQ(scheduled.products.front().positions, 5);
}

TEST(Schedule, StagesCoverEveryNodeAndMultipliersShareEveryWeight) {
    for (unsigned seed = 0; seed < 2 * testing::randomLayerKinds; ++seed) {
        const Model model = testing::randomModel(seed);
        const Design design = designWith("resource", static_cast<int>(seed) + 1);
        const Plan plan = compile(model, design);
        const Schedule scheduled = schedule(model, plan, design);
        std::size_t next = 0;
        for (const Stage& stage : scheduled.stages) {
            if (!stage.isFork()) {
                EXPECT_EQ(stage.firstNode, next) << seed;
                next = stage.endNode;
            }
        }
        EXPECT_EQ(next, plan.program.nodes.size()) << seed;
        for (const ProductSchedule& product : scheduled.products) {
            EXPECT_EQ(product.multipliers * product.reuse, product.inputs * product.outputs) << seed;
        }
    }
}

class Parts : public ::testing::Test {
protected:
    Parts() { setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1); }

    testing::ScratchFolder folder;
};

TEST_F(Parts, TheDefaultIsKnown) {
    const Target target = targetOf({});
    EXPECT_EQ(target.part.name, "xcvu13p-flga2577-2-e");
    EXPECT_EQ(target.part.dsp, 12288);
    EXPECT_EQ(target.clockNs, 5);
}

TEST_F(Parts, AChipIsFoundInAnyPackageAndSpelling) {
    for (const char* name : {"xc7z020clg400-1", "xc7z020-clg484-2", "7z020clg400-1", "XC7Z020"}) {
        EXPECT_EQ(findPart(name).value_or(Part{}).lut, 53200) << name;
    }
    EXPECT_EQ(findPart("xcvu9pflga2104-2").value_or(Part{}).dsp, 6840);
    EXPECT_EQ(findPart("xcvu9p-flga2104-2-e").value_or(Part{}).name, "xcvu9p-flga2104-2-e");
    EXPECT_FALSE(findPart("xc7z02"));
    EXPECT_FALSE(findPart(""));
}

TEST_F(Parts, TheNameTellsTheFamily) {
    for (const Part& part : allParts()) {
        EXPECT_EQ(dspFamilyOf(part.name), part.family) << part.name;
    }
    EXPECT_EQ(dspFamilyOf("xcvc1902-vsva2197-2MP-e-S"), DspFamily::Dsp58);
}

TEST_F(Parts, AnUnknownPartGetsANotice) {
    Design design;
    design.set(Scope::model(), knobs::part, std::string("xc7a15tcpg236-1"));
    const Schedule scheduled = scheduleOf(testing::chainModel({2}, {dense("fc", 2, 2)}), design);
    EXPECT_EQ(scheduled.target.part.family, DspFamily::Dsp48E1);
    EXPECT_THAT(scheduled.notices, ElementsAre(HasSubstr("xc7a15tcpg236-1 is not known")));
}

TEST_F(Parts, UsersAddAndReplaceTheirOwn) {
    Part part{.name = "xcku115-flvb2104-2-i", .board = "a, \"b\"", .lut = 1, .ff = 2, .dsp = 3, .bram18 = 4};
    const std::size_t builtIn = allParts().size();
    saveUserPart(part);
    writeFileAtomically(userPartsFile(), readFile(userPartsFile()) + "# mine\nxc7z020clg400-1,,,9,9,9,9,0\n");
    part.lut = 663360;
    saveUserPart(part);
    EXPECT_EQ(findPart(part.name), part);
    EXPECT_EQ(findPart("xc7z020clg400-1")->lut, 9);
    EXPECT_EQ(allParts().size(), builtIn + 1);
    EXPECT_THAT(readFile(userPartsFile()), HasSubstr("# mine"));
}

TEST_F(Parts, BadPartsAreRefusedByCause) {
    EXPECT_THAT(errorOf([] { saveUserPart({.name = "x]; exit", .lut = 1, .ff = 1, .dsp = 1, .bram18 = 1}); }),
                HasSubstr("is not a part name"));
    EXPECT_THAT(errorOf([] { saveUserPart({.name = "xc7a35t"}); }), HasSubstr("needs LUT, FF, DSP and BRAM18"));
    std::filesystem::create_directories(userPartsFile().parent_path());
    writeFileAtomically(userPartsFile(), "# mine\nxc7a35t,,,many,9,9,9,0\n");
    EXPECT_THAT(errorOf([] { allParts(); }), HasSubstr("parts.csv, line 2: lut is 'many'"));
}

} // namespace
} // namespace lutra
