#include "io/table.hpp"

#include "io/text_file.hpp"
#include "support.hpp"

namespace undula::test {
namespace {

TEST(CsvFile, KeepsATitleAsText) {
    const ScratchFolder folder;
    Table table;
    io::append(table, {{"=1+1", "", 1}, {"a \"b\", c", "V", 2}, {"-x", "", 3}});
    io::CsvFile(folder.path() / "a.csv", table).write(table, 0, 1);
    EXPECT_EQ(io::read_file(folder.path() / "a.csv", 100), "'=1+1,\"a \"\"b\"\", c [V]\",'-x\n1,2,3\n");
}

}  // namespace
}  // namespace undula::test
