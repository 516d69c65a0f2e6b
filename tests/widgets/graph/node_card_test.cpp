#include "widgets/graph/node_card.hpp"

#include "core/explore/evaluation/evaluator.hpp"
#include "tests/support/networks.hpp"
#include "tests/support/random_models.hpp"
#include "tests/support/small_models.hpp"
#include "widgets/graph/design_colourings.hpp"

#include <gmock/gmock.h>

namespace lutra {
namespace {

using ::testing::HasSubstr;
using Mark = NodeCard::Mark;

Evaluation evaluated(const Model& model, const Design& design) {
    return Evaluator(std::make_shared<const Model>(model)).estimateOnly(design);
}

std::vector<NodeCard> cardsWith(const Model& model, const Design& design = {}) {
    const Evaluation evaluation = evaluated(model, design);
    return cardsOf(model, evaluation.plan.get(), evaluation.schedule.get());
}

NodeCard::Field fieldOf(const NodeCard& card, const char* label) {
    for (const NodeCard::Row& row : card.rows) {
        for (const NodeCard::Field& field : row) {
            if (field.label == label) {
                return field;
            }
        }
    }
    return {.value = "(not shown)"};
}

Model oneDense() {
    return testing::Chain({8}).dense("fc", 4, Function::Relu).finish();
}

TEST(NodeCard, ShowsNameKindShapeTypesReuseAndStrategy) {
    const Model model = testing::chainModel(
        {3, 2}, {testing::denseLayer("fc", Tensor({2, 2}, {1, 0, 0, 1}), Tensor({2}, {0, 0}), Function::Relu)});
    Design design;
    design.set(Scope::model(), knobs::precision, parseFixedType("<12,4>"));
    design.set(Scope::model(), knobs::accum, parseFixedType("<20,8>"));
    design.set(Scope::model(), knobs::reuse, 2);
    design.set(Scope::model(), knobs::strategy, "resource");
    design.set(Scope::layer("fc"), "activation.result", parseFixedType("u<7,3>"));
    EXPECT_EQ(cardsWith(model, design)[1].spoken().toStdString(),
              "fc, Dense, relu, 3×2, w <12,4>, b <12,4>, acc <20,8>, reuse 2, Resource, res <12,4>, out u<7,3>");
}

TEST(NodeCard, MarksWhatTheUserSet) {
    const Model model = oneDense();
    const NodeCard untouched = cardsWith(model)[1];
    EXPECT_FALSE(untouched.isEdited);
    EXPECT_EQ(fieldOf(untouched, "w").mark, Mark::None);

    Design design;
    design.set(Scope::model(), knobs::reuse, 4);
    EXPECT_FALSE(cardsWith(model, design)[1].isEdited);
    design.set(Scope::layer("fc"), knobs::weight, parseFixedType("ap_fixed<6,1,AP_RND,AP_SAT>"));
    const NodeCard card = cardsWith(model, design)[1];
    EXPECT_TRUE(card.isEdited);
    EXPECT_EQ(fieldOf(card, "w").mark, Mark::Own);
    EXPECT_EQ(fieldOf(card, "reuse").mark, Mark::Shared);
    EXPECT_EQ(fieldOf(card, "b").mark, Mark::None);
    EXPECT_THAT(card.details.toStdString(), HasSubstr("Weights: ap_fixed<6,1,AP_RND,AP_SAT> (set for this layer)"));
}

TEST(NodeCard, ShowsTheReuseFactorThatIsBuilt) {
    Design design;
    design.set(Scope::model(), knobs::strategy, "resource");
    design.set(Scope::model(), knobs::reuse, 7);
    EXPECT_EQ(fieldOf(cardsWith(oneDense(), design)[1], "reuse").value.toStdString(), "8");
}

TEST(NodeCard, MakesRoomForATypeThatTheUserSet) {
    const Model model = testing::Chain({8}).dense("fc", 4, Function::Softmax).finish();
    Design design;
    design.set(Scope::kind(model.layers[1].kind), "activation.exp_table", parseFixedType("<9,2>"));
    EXPECT_EQ(fieldOf(cardsWith(model, design)[1], "exp").value.toStdString(), "(not shown)");
    design.set(Scope::layer("fc"), "activation.exp_table", parseFixedType("<9,2>"));
    EXPECT_EQ(fieldOf(cardsWith(model, design)[1], "exp").value.toStdString(), "<9,2>");
}

TEST(NodeCard, SaysInWhichOrderStepsAreReturned) {
    const auto orderOf = [](bool readsBackwards, bool writesBackwards, bool returnsSequences = true) {
        Layer layer = testing::runningSumLayer("rnn", 0.5, readsBackwards);
        auto& recurrent = std::get<layers::Recurrent>(layer.operation);
        recurrent.directions[0].writesBackwards = writesBackwards;
        recurrent.returnsSequences = returnsSequences;
        return cardsOf(testing::chainModel({4, 1}, {layer}))[1].rows.back().front().value.toStdString();
    };
    EXPECT_EQ(orderOf(false, false), "Reads forwards, returns first step first");
    EXPECT_EQ(orderOf(true, false), "Reads backwards, returns last step first");
    EXPECT_EQ(orderOf(true, true), "Reads backwards, returns first step first");
    EXPECT_EQ(orderOf(true, false, false), "Reads backwards, returns its final step");
}

TEST(NodeCard, SaysThatALayerIsFolded) {
    const Model model = testing::Chain({8}).dense("fc", 4).batchNorm("bn").finish();
    Design design;
    design.set(Scope::layer("bn"), knobs::fold, "yes");
    const std::vector<NodeCard> cards = cardsWith(model, design);
    EXPECT_EQ(cards[1].output.value.toStdString(), "folded");
    EXPECT_EQ(cards[2].output.value.toStdString(), "<16,6>");
}

TEST(NodeCard, HasRoomForTheReuseFactorAndKeepsItsSizeUnderAnyDesign) {
    for (unsigned seed = 0; seed < 3 * testing::randomLayerKinds; ++seed) {
        SCOPED_TRACE(seed);
        const Model model = testing::randomModel(seed);
        const Evaluation evaluation = evaluated(model, testing::randomDesign(model, seed));
        const std::vector<NodeCard> bare = cardsOf(model);
        const std::vector<NodeCard> full = cardsOf(model, evaluation.plan.get(), evaluation.schedule.get());
        for (std::size_t layer = 0; layer < bare.size(); ++layer) {
            EXPECT_EQ(full[layer].rows.size(), bare[layer].rows.size());
            EXPECT_THAT(full[layer].rows, ::testing::Each(::testing::SizeIs(::testing::Le(3))));
            if (const auto* reuse = evaluation.schedule->findSetting(static_cast<int>(layer), knobs::reuse)) {
                EXPECT_THAT(fieldOf(full[layer], "reuse").value.toStdString(),
                            ::testing::StartsWith(toString(reuse->value)))
                    << model.layers[layer].name;
            }
        }
    }
}

TEST(DesignColourings, ScaleEachQuantityToItsLargest) {
    const Model model = testing::Chain({8}).dense("a", 4).dense("b", 4).finish();
    Design design;
    design.set(Scope::layer("a"), knobs::result, parseFixedType("<8,3>"));
    design.set(Scope::layer("b"), knobs::weight, parseFixedType("<4,1>"));
    const Evaluation evaluation = evaluated(model, design);
    std::map<std::string, Colouring> all;
    for (const auto& [name, colouring] : designColourings(evaluation)) {
        all[name.toStdString()] = colouring;
    }
    EXPECT_EQ(all.at("Bits").layers[1]->share, 0.5);
    EXPECT_EQ(all.at("Bits").layers[1]->text.toStdString(), "8 bits");
    EXPECT_FALSE(all.at("Weight bits").layers[0]);
    EXPECT_EQ(all.at("Weight bits").layers[2]->share, 0.25);
    EXPECT_DOUBLE_EQ(all.at("LUT").layers[2]->share, static_cast<double>(evaluation.estimate->findLayer(2)->lut) /
                                                         static_cast<double>(evaluation.estimate->findLayer(1)->lut));
    EXPECT_THAT(all.at("Latency").caption.toStdString(), HasSubstr("estimated"));
    for (const auto& [name, colouring] : designColourings({})) {
        EXPECT_TRUE(all.contains(name.toStdString()));
        EXPECT_TRUE(colouring.layers.empty());
    }
}

} // namespace
} // namespace lutra
