#include "core/base/utility.hpp"
#include "core/compile/program/node_queries.hpp"
#include "core/hardware/hls/code/kernel_settings.hpp"
#include "core/hardware/hls/code/node_code.hpp"
#include "core/hardware/schedule/constant_matrices.hpp"
#include "core/hardware/schedule/slices.hpp"

namespace lutra::hls {

using namespace primitives;

namespace {

/// How the matrix of a product, output by output, is cut into the rows of its array.
struct MatrixLayout {
    int rows = 1;
    int columns = 1;
};

MatrixLayout layoutOf(const ProductSchedule& product) {
    return product.isRolled() ? MatrixLayout{product.banks, product.bankLanes * product.reuse}
                              : MatrixLayout{product.outputs, product.inputs};
}

/// Declares a Contract's weights, output by output, and returns their name.
std::string declareWeights(SliceCode& slice, const Node& node, ValueId weights) {
    Symbols& symbols = slice.symbols();
    const ProductSchedule& product = symbols.schedule().productOf(node.output);
    const std::vector<Wide>& codes = symbols.codesOf(weights);
    std::vector<Wide> byOutput;
    byOutput.reserve(codes.size());
    for (const int source : transposeSources({product.inputs, product.outputs}, {1, 0})) {
        byOutput.push_back(codes[source]);
    }
    const MatrixLayout layout = layoutOf(product);
    if (product.storage == Storage::Logic) {
        return symbols.codeMatrix(weights, byOutput, layout.columns, "one row an output");
    }
    std::string name = symbols.codeMatrix(weights, byOutput, layout.columns, "output by output, one row a bank");
    slice.code().pragma("array_partition variable={} type=complete dim=1", name);
    if (product.bankLanes > 1) {
        slice.code().pragma("array_reshape variable={} type=block factor={} dim=2", name, product.bankLanes);
    }
    slice.code().pragma("bind_storage variable={} type=rom_1p impl={}", name,
                        product.storage == Storage::BlockRam ? "bram" : "lutram");
    return name;
}

std::string biasArray(Symbols& symbols, ValueId bias) {
    return bias == noValue ? "lutra::no_bias" : symbols.codes(bias);
}

/// The index in the bias at which the sums of a pixel start.
std::string firstBiasOf(SliceCode& slice, const Node& node, ValueId bias, const std::string& pixel) {
    const int outputs = slice.symbols().schedule().productOf(node.output).outputs;
    if (bias == noValue || outputs % slice.program().sizeOf(bias) == 0) {
        return "0";
    }
    return sumOf({slice.offsetOf(node.output), times(pixel, outputs)});
}

/// The name of a distributed product's settings, and the arguments that give its tables and what is left of its bias.
struct AdderCall {
    std::string settings;
    std::string tables;
    ValueId bias = noValue;
};

AdderCall declareAdderCall(Symbols& symbols, const Node& node) {
    const ProductGraphs& graphs = *symbols.schedule().productOf(node.output).graphs;
    const AdderTable table = adderTableOf(graphs);
    const ValueId bias = graphs.holdsBias ? noValue : factorsOf(symbols.program(), node).value().bias;
    const std::string tables = symbols.adderTables(node.output, table);
    return {declareAdders(symbols, node, table), tables + ", " + biasArray(symbols, bias), bias};
}

void writeAdderCall(SliceCode& slice, const Node& node, const Patch& patch, const std::string& result) {
    const AdderCall call = declareAdderCall(slice.symbols(), node);
    slice.code().line("lutra::product_distributed<{}>({}, {}, {}, {});", call.settings, patch.cells, call.tables,
                      firstBiasOf(slice, node, call.bias, patch.pixel), result);
}

void writeProductCall(SliceCode& slice, const Node& node, const Patch& patch, const std::string& matrix, ValueId bias,
                      const std::string& result) {
    Symbols& symbols = slice.symbols();
    const ProductSchedule& product = symbols.schedule().productOf(node.output);
    const std::string firstBias = firstBiasOf(slice, node, bias, patch.pixel);
    const std::string settings = declareProduct(symbols, node);
    slice.code().line("lutra::product_{}<{}>({}, {}, {}, {}, {});", product.isRolled() ? "resource" : "latency",
                      settings, patch.cells, matrix, biasArray(symbols, bias), firstBias, result);
}

/// Opens the loops over the pixels of a slice, and returns how many they are. The counter of the pixels is `pixel`.
int openPixelLoops(SliceCode& slice, const Node& node, int pixels) {
    const int parallel =
        factorsOf(slice.program(), node) ? slice.symbols().schedule().productOf(node.output).parallel : 1;
    CodeText& code = slice.code();
    if (parallel == pixels) {
        code.openLoop("pixel", pixels);
        code.pragma("unroll");
        return 1;
    }
    code.openLoop(parallel == 1 ? "pixel" : "turn", pixels / parallel);
    slice.writeLoopPragma(node.output);
    if (parallel == 1) {
        return 1;
    }
    code.openLoop("copy", parallel);
    code.pragma("unroll");
    code.line("const int pixel = turn * {} + copy;", parallel);
    return 2;
}

/// Runs `body(pixel, array)` for each output pixel, which it is to write to the array.
template <typename Body>
void forEachPixel(SliceCode& slice, const Node& node, const Body& body) {
    const std::string output = slice.destination(node.output);
    const int channels = pixelSizeOf(slice.program(), node.output);
    const int pixels = slice.sizeOf(node.output) / channels;
    if (pixels == 1) {
        body("0", output);
        return;
    }
    const int loops = openPixelLoops(slice, node, pixels);
    slice.declareRegisters(node.output, "results", channels);
    body("pixel", "results");
    slice.code().line("lutra::put_row<{}>(results, pixel, {});", channels, output);
    for (int loop = 0; loop < loops; ++loop) {
        slice.code().close();
    }
}

std::string patchNameOf(SliceCode& slice, const Node& node, const std::string& pixel) {
    return pixel == "0" ? slice.symbols().claimFor(node.output, "patch") : "patch";
}

/// The array of the `size` elements of a value that lie at this pixel.
std::string takeRow(SliceCode& slice, const Node& node, ValueId value, int size, const std::string& pixel) {
    if (slice.sizeOf(value) == size && !slice.isInMemory(value)) {
        return slice.source(value);
    }
    std::string row = patchNameOf(slice, node, pixel);
    slice.declareRegisters(value, row, size);
    slice.code().line("lutra::take_row<{}>({}, {}, {});", size, slice.source(value), pixel, row);
    return row;
}

void writeDistributedMatMul(SliceCode& slice, const Node& node) {
    const ProductGraphs& graphs = *slice.symbols().schedule().productOf(node.output).graphs;
    const std::string input = slice.source(graphs.input);
    if (hasOneMatrix(slice.program(), node)) {
        forEachPixel(slice, node, [&](const std::string& pixel, const std::string& result) {
            const std::string row = takeRow(slice, node, graphs.input, graphs.terms, pixel);
            writeAdderCall(slice, node, {.cells = row, .pixel = pixel}, result);
        });
        return;
    }
    const std::string output = slice.destination(node.output);
    const AdderCall call = declareAdderCall(slice.symbols(), node);
    slice.code().line("lutra::matrices_distributed<{}>({}, {}, {});", call.settings, input, call.tables, output);
}

} // namespace

int patchGroupsOf(const Program& program, const Node& node) {
    const auto* contract = std::get_if<Contract>(&node.primitive);
    return contract != nullptr ? contract->groups : pixelSizeOf(program, streamedInputOf(node));
}

std::string paddingOf(Symbols& symbols, const Node& node) {
    const ValueId input = streamedInputOf(node);
    const FixedType& type = symbols.plan().typeOf(input);
    const auto* reduce = std::get_if<Reduce>(&node.primitive);
    const Reduce::Op op = reduce != nullptr ? reduce->op : Reduce::Op::Sum;
    return symbols.literal(input, op == Reduce::Op::Max ? type.minCode() : op == Reduce::Op::Min ? type.maxCode() : 0);
}

void writePatchKernel(SliceCode& slice, const Node& node, const Patch& patch, const std::string& result) {
    if (const auto* contract = std::get_if<Contract>(&node.primitive)) {
        if (slice.symbols().schedule().productOf(node.output).graphs) {
            writeAdderCall(slice, node, patch, result);
        } else {
            writeProductCall(slice, node, patch, declareWeights(slice, node, contract->weights), contract->bias,
                             result);
        }
        return;
    }
    const bool inOrder = needsCellOrder(slice.symbols().plan(), std::get<Reduce>(node.primitive));
    slice.code().line("lutra::reduce_{}<{}>({}, {}, {});", inOrder ? "in_order" : "tree",
                      declareReduction(slice.symbols(), node), patch.cells, patch.count, result);
}

void writeWindowed(SliceCode& slice, const Node& node) {
    const Program& program = slice.program();
    const ValueId input = streamedInputOf(node);
    const Window& window = *slidingWindowOf(node);
    const Shape& shape = program.shapeOf(input);
    const int channels = pixelSizeOf(program, input);
    const int groups = patchGroupsOf(program, node);
    const int cells = cellCount(window);
    const std::string image = slice.source(input);
    if (isPointwise(window) || (groups == 1 && coversWholeAxes(window, shape))) {
        forEachPixel(slice, node, [&](const std::string& pixel, const std::string& result) {
            const std::string row = takeRow(slice, node, input, cells * channels, pixel);
            writePatchKernel(slice, node, {row, std::to_string(cells), pixel}, result);
        });
        return;
    }
    const Shape lengths = spatialShapeOf(shape, window);
    const int repeats = slice.sizeOf(input) / channels / elementCount(lengths);
    slice.destination(node.output);
    const std::string type = declareWindow(slice.symbols(), node.output, window, lengths, repeats);
    const std::string place = slice.symbols().claimFor(node.output, "place");
    slice.code().line("{} {};", type, place);
    forEachPixel(slice, node, [&](const std::string& pixel, const std::string& result) {
        const std::string patch = patchNameOf(slice, node, pixel);
        slice.declareRegisters(input, patch, cells * channels);
        slice.code().line("lutra::take_patch<{}, {}>({}, {}, {}, {});", channels, groups, image, place,
                          paddingOf(slice.symbols(), node), patch);
        writePatchKernel(slice, node, {patch, place + ".cells_inside()", pixel}, result);
        slice.code().line("{}.advance();", place);
    });
}

void writeMatMul(SliceCode& slice, const Node& node) {
    Symbols& symbols = slice.symbols();
    const auto& matMul = std::get<MatMul>(node.primitive);
    const ProductSchedule& product = symbols.schedule().productOf(node.output);
    if (product.graphs) {
        writeDistributedMatMul(slice, node);
        return;
    }
    const MatrixLayout layout = layoutOf(product);
    const bool oneMatrix = slice.sizeOf(matMul.right) == product.inputs * product.outputs;
    const int rows = slice.program().shapeOf(matMul.left)[1];
    // Constants are loaded here, outside the loop.
    slice.source(matMul.left);
    const std::string matrices = slice.source(matMul.right);
    const std::string place = oneMatrix ? "" : symbols.claimFor(node.output, "place");
    if (!oneMatrix) {
        symbols.include("window.h");
        slice.code().line("lutra::grid<{}, {} > {};", axisType({}, slice.sizeOf(matMul.left) / product.inputs / rows),
                          axisType({}, rows), place);
    }
    forEachPixel(slice, node, [&](const std::string& pixel, const std::string& result) {
        const std::string row = takeRow(slice, node, matMul.left, product.inputs, pixel);
        const std::string matrix = symbols.claimFor(node.output, "matrix");
        slice.code().line("{}{} {}[{}][{}];", declarationStart(layout.rows * layout.columns),
                          symbols.type(matMul.right), matrix, layout.rows, layout.columns);
        slice.code().pragma("array_partition variable={} type=complete dim=0", matrix);
        slice.code().line("lutra::take_matrix<{}, {}>({}, {}, {});", product.inputs, product.outputs, matrices,
                          oneMatrix ? "0" : place + ".row.output", matrix);
        writeProductCall(slice, node, {.cells = row, .pixel = pixel}, matrix, matMul.bias, result);
        if (!oneMatrix) {
            slice.code().line("{}.advance();", place);
        }
    });
}

} // namespace lutra::hls
