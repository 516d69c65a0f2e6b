#include "core/hardware/adders/adder_graph.hpp"

#include "core/base/error.hpp"
#include "core/base/utility.hpp"
#include "core/hardware/adders/graph_cache.hpp"
#include "core/hardware/adders/sum_list.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

namespace lutra {
namespace {

using Codes = std::vector<Wide>;

Wide drawCode(std::mt19937_64& random, const CodeRange& range) {
    const UnsignedWide bits = UnsignedWide{random()} << 64 | random();
    return range.low + static_cast<Wide>(bits % static_cast<UnsignedWide>(range.high - range.low + 1));
}

CodeRange signedCodes(int bits) {
    return {-(Wide{1} << (bits - 1)), (Wide{1} << (bits - 1)) - 1};
}

AdderProblem denseProblem(int inputs, int outputs, int weightBits, int seed) {
    std::mt19937_64 random(seed);
    AdderProblem problem{.inputs = std::vector<AdderProblem::Input>(inputs, {signedCodes(8)})};
    problem.outputs.resize(outputs);
    for (AdderProblem::Output& output : problem.outputs) {
        for (int input = 0; input < inputs; ++input) {
            output.products.push_back({input, drawCode(random, signedCodes(weightBits))});
        }
    }
    return problem;
}

/// Inputs of every kind, repeated and empty outputs, constants and wrapping.
AdderProblem mixedProblem(int seed, int mostInputBits, int mostWeightBits) {
    std::mt19937_64 random(seed);
    const auto below = [&](int count) { return static_cast<int>(random() % count); };
    AdderProblem problem{.slack = below(3)};
    for (int count = 1 + below(7); count > 0; --count) {
        const CodeRange all = signedCodes(1 + below(mostInputBits));
        const Wide one = drawCode(random, all);
        const Wide other = drawCode(random, all);
        const std::array<CodeRange, 5> ranges{
            all, all, {0, all.high - all.low}, {std::min(one, other), std::max(one, other)}, {one, one}};
        problem.inputs.push_back({ranges[below(5)], below(4) == 0 ? below(14) : 0});
    }
    const CodeRange weights = signedCodes(1 + below(mostWeightBits));
    for (int count = 1 + below(7); count > 0; --count) {
        AdderProblem::Output output;
        if (!problem.outputs.empty() && below(4) == 0) {
            output.products = problem.outputs.back().products;
            const int factor = below(5) - 2;
            for (AdderProblem::Product& product : output.products) {
                product.weight *= problem.outputs.size() == 1 ? factor : 1;
            }
        } else {
            for (int products = below(2 * sizeOf(problem.inputs) + 1); products > 0; --products) {
                output.products.push_back({below(sizeOf(problem.inputs)), drawCode(random, weights)});
            }
        }
        output.constant = below(2) == 0 ? drawCode(random, signedCodes(1 + below(mostInputBits + mostWeightBits))) : 0;
        output.bits = below(3) == 0 ? 1 + below(mostInputBits + mostWeightBits) : 0;
        problem.outputs.push_back(output);
    }
    return problem;
}

Wide sumOf(const AdderProblem::Output& output, const Codes& inputs) {
    Wide sum = output.constant;
    for (const auto& [input, weight] : output.products) {
        sum += weight * inputs[input];
    }
    return sum;
}

/// Random inputs, half of them at the ends of their ranges, and those that drive each output to each of its ends.
std::vector<Codes> samplesFor(const AdderProblem& problem, int randomSamples) {
    std::mt19937_64 random(1);
    std::vector<Codes> samples(randomSamples);
    for (int sample = 0; sample < randomSamples; ++sample) {
        for (const auto& [range, depth] : problem.inputs) {
            const Wide end = random() % 2 == 0 ? range.low : range.high;
            samples[sample].push_back(sample % 2 == 0 ? drawCode(random, range) : end);
        }
    }
    for (const AdderProblem::Output& output : std::span(problem.outputs).first(std::min(8, sizeOf(problem.outputs)))) {
        Codes weights(problem.inputs.size());
        for (const auto& [input, weight] : output.products) {
            weights[input] += weight;
        }
        for (const bool upward : {false, true}) {
            Codes& sample = samples.emplace_back();
            for (const auto& [range, depth] : problem.inputs) {
                sample.push_back((weights[sample.size()] > 0) == upward ? range.high : range.low);
            }
        }
    }
    return samples;
}

void expectComputes(const AdderGraph& graph, const AdderProblem& problem, int randomSamples = 16) {
    for (const Codes& sample : samplesFor(problem, randomSamples)) {
        const Codes words = evaluate(graph, sample);
        const Codes bits = evaluate(graph.chains, sample);
        for (std::size_t index = 0; index < problem.outputs.size(); ++index) {
            const AdderProblem::Output& output = problem.outputs[index];
            const int ignored = output.bits > 0 ? 128 - output.bits : 0;
            const Wide wanted = shiftLeft(sumOf(output, sample), ignored);
            ASSERT_TRUE(shiftLeft(words[index], ignored) == wanted) << "words of output " << index;
            ASSERT_TRUE(shiftLeft(bits[index], ignored) == wanted) << "chains of output " << index;
            ASSERT_TRUE(graph.chains.outputs[index].range.contains({bits[index], bits[index]})) << index;
        }
    }
}

void expectWellFormed(const CarryChains& chains, const AdderProblem& problem) {
    std::vector<int> widths;
    std::vector<int> depths;
    for (const auto& [range, depth] : problem.inputs) {
        widths.push_back(range.low == range.high ? 0 : adders::wordWidth(range));
        depths.push_back(depth);
    }
    int deepest = 0;
    const auto widthOf = [&](const BitRow& row) {
        int width = 0;
        for (const BitField& field : row) {
            width += field.width;
            if (field.word != BitField::zeros) {
                EXPECT_LE(field.from + field.width, widths.at(field.word));
                deepest = std::max(deepest, depths.at(field.word));
            }
        }
        return width;
    };
    for (const CarryChain& chain : chains.chains) {
        deepest = 0;
        EXPECT_TRUE(chain.rows.size() == 2 || chain.rows.size() == 3);
        EXPECT_EQ(widthOf({chain.carry}), 1);
        for (const BitRow& row : chain.rows) {
            EXPECT_EQ(widthOf(row), chain.width);
        }
        EXPECT_EQ(chain.depth, deepest + 1);
        widths.push_back(chain.width);
        depths.push_back(chain.depth);
    }
    for (const CarryChains::Output& output : chains.outputs) {
        EXPECT_EQ(widthOf(output.bits), std::max(1, adders::wordWidth(output.range)));
    }
}

int wordDepthOf(const AdderGraph& graph) {
    int depth = 0;
    for (const AdderTerm& output : graph.outputs) {
        depth = std::max(depth, graph.nodes[output.node].depth);
    }
    return depth;
}

TEST(AdderGraph, ComputesRandomProblemsOfEveryWidth) {
    const std::array<std::array<int, 3>, 5> kinds{{{300, 3, 4}, {150, 9, 7}, {16, 20, 18}, {4, 12, 70}, {8, 60, 60}}};
    int seed = 0;
    for (const auto& [count, inputBits, weightBits] : kinds) {
        for (int round = 0; round < count; ++round) {
            SCOPED_TRACE(++seed);
            const AdderProblem problem = mixedProblem(seed, inputBits, weightBits);
            const auto graph = buildAdderGraph(problem, round % 4 == 0 ? AdderEffort::Searched : AdderEffort::Greedy);
            ASSERT_NO_FATAL_FAILURE(expectComputes(*graph, problem));
            expectWellFormed(graph->chains, problem);
        }
    }
}

TEST(AdderGraph, EveryNodeReachesBothEndsOfItsRangeAndNoFurther) {
    for (int seed = 0; seed < 40; ++seed) {
        const AdderProblem problem = mixedProblem(seed, 8, 7);
        AdderGraph graph = *buildAdderGraph(problem, AdderEffort::Searched);
        graph.outputs.clear();
        for (int node = 0; node < sizeOf(graph.nodes); ++node) {
            EXPECT_LE(sizeOf(graph.nodes[node].terms) + (graph.nodes[node].constant != 0 ? 1 : 0), 3);
            graph.outputs.push_back({node});
        }
        std::vector<CodeRange> seen;
        for (int corner = 0; corner < 1 << problem.inputs.size(); ++corner) {
            Codes sample;
            for (const auto& [range, depth] : problem.inputs) {
                sample.push_back((corner >> sample.size() & 1) != 0 ? range.high : range.low);
            }
            const Codes values = evaluate(graph, sample);
            for (std::size_t node = 0; node < values.size(); ++node) {
                CodeRange& range = corner == 0 ? seen.emplace_back(CodeRange{values[node], values[node]}) : seen[node];
                range = {std::min(range.low, values[node]), std::max(range.high, values[node])};
            }
        }
        EXPECT_TRUE(std::ranges::equal(seen, graph.nodes, {}, {}, &AdderNode::range)) << seed;
    }
}

TEST(AdderGraph, KeepsToItsSlack) {
    // Each output has from 10 to 24 digits, which take three levels.
    AdderProblem problem = denseProblem(6, 6, 8, 1);
    for (problem.slack = 0; problem.slack < 3; ++problem.slack) {
        for (const AdderEffort effort : {AdderEffort::Greedy, AdderEffort::Searched}) {
            EXPECT_LE(wordDepthOf(*buildAdderGraph(problem, effort)), 3 + problem.slack);
        }
    }
}

TEST(AdderGraph, AddsALateInputLast) {
    AdderProblem problem = denseProblem(9, 4, 6, 2);
    problem.slack = 0;
    problem.inputs[0].depth = 20;
    for (AdderProblem::Output& output : problem.outputs) {
        output.products[0].weight = 4;
    }
    const auto graph = buildAdderGraph(problem, AdderEffort::Searched);
    EXPECT_EQ(wordDepthOf(*graph), 21);
    EXPECT_EQ(graph->price.depth, 21);
}

TEST(AdderGraph, PricesPlainSumsAtALutForEachColumn) {
    const auto priceOf = [](const Codes& weights, int bits = 0) {
        AdderProblem problem{.outputs = {{.bits = bits}}};
        for (const Wide weight : weights) {
            problem.outputs[0].products.push_back({sizeOf(problem.inputs), weight});
            problem.inputs.push_back({{0, 255}});
        }
        return buildAdderGraph(problem, AdderEffort::Searched)->price;
    };
    EXPECT_EQ(priceOf({4}), (AdderPrice{0, 0, 0}));
    EXPECT_EQ(priceOf({1, 256}), (AdderPrice{0, 1, 0}));
    EXPECT_EQ(priceOf({1, 1}), (AdderPrice{8, 1, 1}));
    EXPECT_EQ(priceOf({1, 1, 1}), (AdderPrice{9, 2, 1}));
    EXPECT_EQ(priceOf({1, 1, 1}, 5), (AdderPrice{5, 2, 1}));
}

TEST(AdderGraph, SharingAndThenSearchingSaveLuts) {
    const AdderProblem problem = denseProblem(10, 10, 8, 3);
    std::int64_t apart = 0;
    for (const AdderProblem::Output& output : problem.outputs) {
        apart += buildAdderGraph({problem.inputs, {output}}, AdderEffort::Greedy)->price.luts;
    }
    const std::int64_t greedy = buildAdderGraph(problem, AdderEffort::Greedy)->price.luts;
    const std::int64_t searched = buildAdderGraph(problem, AdderEffort::Searched)->price.luts;
    EXPECT_LT(greedy, apart * 90 / 100);
    EXPECT_LT(searched, greedy * 94 / 100);
    EXPECT_NEAR(static_cast<double>(guessAdderPrice(problem).luts) / static_cast<double>(searched), 1, 0.15);
}

TEST(AdderGraph, SeparateProductsShareTheMultiplesOfEachInput) {
    const AdderProblem sums{.inputs = {{signedCodes(8)}, {{0, 63}}},
                            .outputs = {{{{0, 11}, {1, 5}}, 7}, {{{0, 22}, {1, 5}}}, {{{0, 11}, {1, 0}}}}};
    const AdderProblem problem = separateProducts(sums);
    const auto graph = buildAdderGraph(problem, AdderEffort::Searched);
    EXPECT_TRUE(evaluate(graph->chains, Codes{-3, 2}) == (Codes{-33, 10, -66, 10, -33, 0}));
    EXPECT_EQ(graph->price.adders, 3);
    EXPECT_EQ(graph->chains.outputs[0].bits, graph->chains.outputs[4].bits);
}

TEST(AdderGraph, EqualNegativeOutputsShareOneNegation) {
    const AdderProblem problem{.inputs = {{{0, 255}}}, .outputs = {{{{0, -1}}}, {{{0, -4}}}, {{{0, -1}}}, {{{0, 2}}}}};
    const auto graph = buildAdderGraph(problem, AdderEffort::Greedy);
    expectComputes(*graph, problem);
    EXPECT_EQ(graph->chains.chains.size(), 1U);
}

TEST(AdderGraph, BlocksGiveOneGraphOnAnyNumberOfThreads) {
    for (const auto& [inputs, outputs] : {std::pair(700, 3), std::pair(2, 500)}) {
        AdderProblem problem = denseProblem(inputs, outputs, 7, 4);
        // An input that nothing reads tells the problems apart, or the second graph would only be remembered.
        problem.inputs.push_back({{0, 0}});
        const auto alone = buildAdderGraph(problem, AdderEffort::Greedy, {.threads = 1});
        problem.inputs.back().range.high = 1;
        const auto together = buildAdderGraph(problem, AdderEffort::Greedy, {.threads = 3});
        ASSERT_NE(alone, together);
        EXPECT_TRUE(alone->chains == together->chains);
        expectComputes(*together, problem, 2);
    }
}

TEST(AdderGraph, IsRememberedOnlyOnceItsSearchHasFinished) {
    const AdderProblem problem = denseProblem(6, 6, 8, 5);
    std::stop_source stop;
    const Job stopping{.stop = stop.get_token(), .progress = [&](double) { stop.request_stop(); }};
    EXPECT_THROW(buildAdderGraph(problem, AdderEffort::Searched, stopping), Cancelled);
    buildAdderGraph(problem, AdderEffort::Greedy);
    EXPECT_EQ(findAdderGraph(problem, AdderEffort::Searched), nullptr);

    const auto graph = buildAdderGraph(problem, AdderEffort::Searched);
    EXPECT_EQ(findAdderGraph(problem, AdderEffort::Searched), graph);
    AdderProblem other = problem;
    other.outputs[5].constant = 1;
    EXPECT_EQ(findAdderGraph(other, AdderEffort::Searched), nullptr);
}

TEST(AdderGraph, TheCacheForgetsWhatWasUsedLongestAgo) {
    adders::GraphCache cache(10'000);
    const auto problem = [](int number) { return AdderProblem{.outputs = {{.constant = number}}}; };
    for (int number = 0; number < 100; ++number) {
        cache.keep(problem(number), AdderEffort::Greedy, std::make_shared<AdderGraph>());
        EXPECT_NE(cache.find(problem(0), AdderEffort::Greedy), nullptr);
    }
    EXPECT_EQ(cache.find(problem(1), AdderEffort::Greedy), nullptr);
    EXPECT_NE(cache.find(problem(98), AdderEffort::Greedy), nullptr);
}

TEST(AdderGraph, TakesTheWidestSumsAndRefusesWiderOnes) {
    AdderProblem problem{.inputs = {{signedCodes(64)}}, .outputs = {{{{0, (Wide{1} << 64) / 3}}}}};
    expectComputes(*buildAdderGraph(problem, AdderEffort::Searched), problem);
    problem.outputs[0].products[0].weight *= 4;
    EXPECT_THROW(buildAdderGraph(problem, AdderEffort::Searched), Error);
}

} // namespace
} // namespace lutra
