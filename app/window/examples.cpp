#include "app/window/examples.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/project/store/state_folder.hpp"

#include <QFile>
#include <QStringList>

namespace lutra {
namespace {

constexpr const char* anomalyTrigger = "anomaly-trigger";

ExampleFiles unpackInto(const std::filesystem::path& root, const QString& name) {
    const std::filesystem::path folder = root / "examples" / name.toStdString();
    makeFolder(folder);
    const auto unpack = [&](const char* fileName) {
        QFile file(QString(":/resources/examples/%1/%2").arg(name, fileName));
        file.open(QIODevice::ReadOnly);
        writeFileAtomically(folder / fileName, file.readAll().toStdString());
        return folder / fileName;
    };
    ExampleFiles files{unpack("model.keras"), {.inputs = {{unpack("x.npy")}}, .labels = ArraySource{unpack("y.npy")}}};
    if (name == anomalyTrigger) {
        files.data.classNames = {"made-up background", "made-up muons", "made-up missing energy"};
        files.data.eventWeights = ArraySource{unpack("weights.npy")};
    }
    return files;
}

} // namespace

const std::vector<Example>& examples() {
    static const std::vector<Example> all{
        {"digits-dense", QObject::tr("Dense network"), QObject::tr("Three dense layers; the place to begin")},
        {"digits-conv", QObject::tr("Residual CNN"), QObject::tr("Convolutions with a skip connection")},
        {"digits-lstm", QObject::tr("LSTM"), QObject::tr("Reads an image row by row")},
        {anomalyTrigger, QObject::tr("Anomaly trigger"), QObject::tr("An autoencoder, on made-up events")},
    };
    return all;
}

ExampleFiles unpackExample(const QString& name) {
    QStringList names;
    for (const Example& example : examples()) {
        names << example.name;
    }
    if (!names.contains(name)) {
        fail("there is no example '{}'; there are {}", name.toStdString(), names.join(", ").toStdString());
    }
    try {
        return unpackInto(stateFolder(), name);
    } catch (const Error&) {
        // A home folder that is full or read-only must not keep a newcomer out.
        return unpackInto(std::filesystem::temp_directory_path() / ("lutra-" + randomName()), name);
    }
}

} // namespace lutra
