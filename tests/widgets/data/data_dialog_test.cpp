#include "core/run/metrics/label_matching.hpp"
#include "tests/support/files.hpp"
#include "tests/support/plain_models.hpp"
#include "widgets/data/array_picker.hpp"
#include "widgets/data/data_dialog.hpp"
#include "widgets/data/part_list.hpp"
#include "widgets/theme/labels.hpp"

#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <QTreeWidget>
#include <gmock/gmock.h>

namespace lutra::testing {
namespace {

using ::testing::HasSubstr;

/// The dialog, with its questions answered at once.
class DataDialogTest : public ::testing::Test {
protected:
    DataDialogTest() {
        QObject::connect(&dialog, &DataDialog::previewWanted,
                         [this](const ArraySource& source) { dialog.showPreview(source, previewOf(source)); });
        QObject::connect(&dialog, &DataDialog::loadWanted, [this](const DataSource& source) {
            ++loads;
            try {
                dialog.showLoaded(source, loadDataSet(source, model));
            } catch (const Error& error) {
                dialog.showLoadFailure(source, error.what());
            }
        });
        dialog.show();
    }

    void awaitLoad() {
        ASSERT_TRUE(QTest::qWaitFor([this, before = loads] { return loads > before; }));
    }
    bool canAccept() const { return dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok)->isEnabled(); }
    std::string status() const { return dialog.findChild<QLabel*>("status")->text().toStdString(); }
    std::string details() const { return dialog.findChild<QPlainTextEdit*>()->toPlainText().toStdString(); }
    QTableWidget& table() const { return *dialog.findChild<QTableWidget*>(); }

    void typeFile(const char* role, const std::filesystem::path& path) {
        auto* picker = dialog.findChild<ArrayPicker*>(role);
        emit picker->entered();
        picker->findChild<QLineEdit*>("path")->setText(pathToQString(path));
        awaitLoad();
    }
    void clickColumn(int column, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(table().viewport(), Qt::LeftButton, modifiers,
                          table().visualItemRect(table().item(0, column)).center());
        awaitLoad();
    }

    void clickBranch(const char* name, Qt::KeyboardModifiers modifiers = {}) {
        dialog.findChild<QLineEdit*>("columnFilter")->setText(name);
        const auto* list = dialog.findChild<QTreeWidget*>("columns");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, modifiers,
                          list->visualItemRect(list->findItems(name, Qt::MatchExactly).at(0)).center());
    }

    ScratchFolder folder;
    Model model = modelOfShapes({3}, {3}, Function::Softmax);
    DataDialog dialog{model};
    int loads = 0;
};

TEST_F(DataDialogTest, MapsColumnsOfOneFileToInputsAndLabels) {
    const auto path = folder.write("jets.csv", "Jets\nrun;pt;eta;phi;kind\n7;1,5;2;3;2\n7;4;5;6;0\n7;7;8;9;1\n");
    EXPECT_FALSE(canAccept());
    typeFile("Input", path);
    EXPECT_EQ(table().horizontalHeaderItem(1)->text(), "pt");
    EXPECT_EQ(table().item(0, 1)->text(), "1.5");
    EXPECT_THAT(details(), HasSubstr("its shape is (3, 5)"));
    EXPECT_FALSE(canAccept());

    clickColumn(1);
    clickColumn(3, Qt::ShiftModifier);
    EXPECT_EQ(status(), "3 samples without labels, to be compared with float");
    typeFile("Labels", path);
    clickColumn(4);
    dialog.findChild<QLineEdit*>("classes")->setText("g, <b>q, t");
    awaitLoad();

    EXPECT_EQ(status(), "3 samples, labelled with 3 classes: g, <b>q, t");
    EXPECT_TRUE(canAccept());
    EXPECT_EQ(dialog.source(), (DataSource{.inputs = {{path, "pt-phi"}},
                                           .labels = ArraySource{path, "kind"},
                                           .classNames = {"g", "<b>q", "t"}}));
}

TEST_F(DataDialogTest, ListsTheArraysOfAnHdf5File) {
    typeFile("Input", fixture("data/jets.h5"));
    EXPECT_THAT(details(), HasSubstr("several arrays"));
    auto* arrays = dialog.findChild<QListWidget*>();
    arrays->setCurrentItem(arrays->findItems("test/packed  (4, 3)", Qt::MatchExactly).at(0));
    awaitLoad();
    EXPECT_EQ(dialog.source().inputs[0].selector, "test/packed");
    EXPECT_EQ(table().item(3, 2)->text(), "1.75");
    EXPECT_TRUE(canAccept());
}

TEST_F(DataDialogTest, BrowsesTreesAndTakesBranchesInTheOrderOfTheClicks) {
    const std::filesystem::path path = fixture("data/ttree.root");
    typeFile("Input", path);
    dialog.findChild<QListWidget*>()->setCurrentRow(0);
    awaitLoad();
    clickBranch("pt");
    clickBranch("met", Qt::ControlModifier);
    emit dialog.findChild<ArrayPicker*>("Labels")->entered();
    dialog.findChild<QListWidget*>()->setCurrentRow(0);
    awaitLoad();
    clickBranch("label");
    awaitLoad();
    EXPECT_EQ(dialog.source(), (DataSource{.inputs = {{path, "selected/events:pt,met"}},
                                           .labels = ArraySource{path, "selected/events:label"}}));
    EXPECT_TRUE(canAccept()) << details();
}

TEST_F(DataDialogTest, TakesSeveralFilesWithALabelAndAWeightEach) {
    std::vector<std::filesystem::path> files;
    for (const char* name : {"g.csv", "q.csv", "t.csv"}) {
        files.push_back(folder.write(name, "a,b,c,d\n1,2,3,4\n"));
    }
    dialog.findChild<PartList*>()->addFiles(files);
    dialog.findChild<ArrayPicker*>("Input")->findChild<QLineEdit*>("selector")->setText("b-d");
    auto* list = dialog.findChild<QTreeWidget*>("parts");
    list->topLevelItem(2)->setText(1, "top");
    list->topLevelItem(2)->setText(2, "2.5e-3");
    awaitLoad();
    EXPECT_EQ(status(), "3 samples, labelled with 3 classes: g, q, top");
    const DataSource source = dialog.source();
    EXPECT_EQ(source.more.at(1), (DataSource{.inputs = {{files[2], "b-d"}}, .fileLabel = "top", .fileWeight = 2.5e-3}));

    DataDialog again(model);
    again.setSource(source);
    EXPECT_EQ(again.source(), source);

    list->setCurrentItem(list->topLevelItem(0));
    dialog.findChild<QPushButton*>("removePart")->click();
    EXPECT_EQ(dialog.source().fileLabel, "q");
    EXPECT_EQ(dialog.source().more.size(), 1U);
}

TEST_F(DataDialogTest, OffersRandomInputs) {
    dialog.findChild<QRadioButton*>("random")->click();
    dialog.findChild<QSpinBox*>("samples")->setValue(64);
    awaitLoad();
    EXPECT_TRUE(canAccept());
    EXPECT_EQ(dialog.source(), (DataSource{.random = {.samples = 64}}));
}

TEST_F(DataDialogTest, AnOutdatedAnswerDoesNotMakeItAcceptable) {
    const auto path = fixture("data/jets.npz");
    const DataSource first{.inputs = {{path, "x"}}, .labels = ArraySource{path, "y"}, .output = 0};
    dialog.setSource(first);
    awaitLoad();
    EXPECT_EQ(dialog.source(), first);
    EXPECT_TRUE(canAccept());

    dialog.addFiles({fixture("data/features.npy")});
    dialog.showLoaded(first, loadDataSet(first, model));
    EXPECT_EQ(dialog.source().targets->path, fixture("data/features.npy"));
    EXPECT_FALSE(canAccept());
}

} // namespace
} // namespace lutra::testing
