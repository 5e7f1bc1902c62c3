// A CSV file gives the numbers that were meant, or an error with its line and cause.
#include <catenc/error.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "runtime/csv/reader.h"
#include "support/matchers.h"
#include "support/scratch.h"

namespace catenc::runtime::csv {
namespace {

using test::has;

// What follows a | is the column's name.
Array read_case(const std::string& text) {
  const std::size_t bar = text.rfind('|');
  return read(text.substr(0, bar),
              bar == std::string::npos ? std::nullopt : std::optional(text.substr(bar + 1)));
}

void check_all_give(const Array& expected, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    INFO(text);
    const Array array = read_case(text);
    CHECK(array.dtype() == expected.dtype());
    CHECK(array.shape() == expected.shape());
    CHECK(array.to_vector<double>() == expected.to_vector<double>());
  }
}

void check_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, cause] : cases) {
    INFO(text);
    CHECK_THROWS_WITH(read_case(text), has(cause));
  }
}

TEST_CASE("a table gives the same matrix however it was saved") {
  check_all_give(Array::of<double>({1.5, -2, 1234.25, 4}, {2, 2}),
                 {
                     "1.5,-2\n1234.25,4\n",
                     "a,b\r\n1.5,-2\r\n1234.25,4",
                     "a,b\r1.5,-2\r1234.25,4\r",
                     "\uFEFF1.5;-2\n1234.25;4\n",
                     "\uFEFF\"a\"\t\"b\"\n\"1,5\"\t\"-2\"\n\"1234,25\"\t\"4\"\n",
                     "1,5;-2\n1234,25;4\n",
                     "\"1,5\",-2\n\"1234,25\",4\n",
                     "sep=;\r\na;b\r\n1,5;\u22122\r\n1.234,25;4\r\n",
                     "a,b\n1.5,-2\n\"1,234.25\",+4\n",
                     "a;b\n1,5;-2\n1\u202F234,25;4\n",
                     "a;b\n1.5;-2\n1'234.25;4\n",
                     "a , b\n 15E-1 ,\t-2\n\" 1234.25 \",4\u00A0\n",
                     "\n\nPrices; daily\n\na,b\n\n1.5,-2\n \n,\n1234.25,4\n,\n\n",
                     "Prices, 2024;\nYear;2024\n;\na;b\n1,5;-2\n1234,25;4\n",
                     "Prices\n2024-01-31\n\"a\nin m\",b\n1.5,-2\n1234.25,4\n",
                     "Prices\n1.5,-2\n1234.25,4\n",
                     ",,,\n,a,b,\n,1.5,-2,\n,1234.25,4,\n",
                     "a,b\n1.5,-2,\n1234.25,4,\n",
                     "Gr\xF6\xDF\x65,\x80\n1.5,-2\n1234.25,4\n",
                 });
}

TEST_CASE("one column is a vector") {
  check_all_give(Array::of<double>({1.5, 2.25, 3}),
                 {
                     "1.5\n2.25\n3\n",
                     "price\n1,5\n2,25\n3\n",
                     "price\n1,50\n2,25\n3,00\n",
                     "sep=;\n1,5\n2,25\n3\n",
                     "\"1,5\"\n\"2,25\"\n3\n",
                     "Prices, daily\n\nprice\n1.5\n2.25\n3\n\n\n",
                     "1.5\r\r\n2.25\r\r\n3\r\r\n",
                     "Price, EUR\n1,5\n2,25\n3,0\n|Price, EUR",
                     "day,price,note\nMon,1.5,\nTue,2.25,\"a \"\"b\"\",\nc\"\nWed,3,1;2\n|price",
                     "price;;\n;;\nday;price;note\nMon;1,5;a, b\nTue;2,25;c, d\nWed;3;\n|price",
                     "id,ids,price\n1,10;20;30,1.5\n2,40;50;60,2.25\n3,70;80,3\n|price",
                     "kind,price\nprice,1.5\nprice,2.25\ncost,3\n|price",
                     ",price\n0,1.5\n1,2.25\n2,3\n|price",
                     "# price,b\n1.5,0\n2.25,0\n3,0\n|price",
                     "PRICE\tb\n1.5\t\n2.25\t\n3\t\n|price",
                     "Price,price\n0,1.5\n0,2.25\n0,3\n|price",
                     "id,2023,2024\n1,0,1.5\n2,0,2.25\n3,0,3\n|2024",
                     "0,1\n1,1.5\n1,2.25\n1,3\n|1",
                 });
}

TEST_CASE("numbers are i64 if all are written as whole ones") {
  using Whole = std::int64_t;
  check_all_give(Array::of<Whole>({1, 2, 3, 4}, {2, 2}),
                 {"a,b\n1,2\n3,4\n", "sep=,\n1,2\n3,4\n", "1;2\n+3;004\n", "Title,\n1,2\n3,4\n"});
  check_all_give(Array::of<Whole>({1, 2, 3}), {"a,b\n1,0.5\n2,0.5\n3,0.5\n|a"});
  check_all_give(Array::of<Whole>({1, 2, 3}, {1, 3}), {"1,2,3"});
  check_all_give(Array::of<Whole>({7}), {"7", "n\n7\n"});
  check_all_give(Array::of<double>({1, 2}), {"1.0\n2\n", "1e0\n2\n"});
  CHECK(read_case("9007199254740993\n-9223372036854775808\n").to_vector<Whole>() ==
        std::vector<Whole>{9007199254740993, std::numeric_limits<Whole>::min()});
}

TEST_CASE("floats are read exactly") {
  std::mt19937_64 random(1);
  std::vector<double> values{5e-324, std::numeric_limits<double>::max(), -HUGE_VAL};
  while (values.size() < 2000) {
    if (const auto value = std::bit_cast<double>(random()); !std::isnan(value))
      values.push_back(value);
  }
  CHECK(read_case(fmt::format("{}", fmt::join(values, "\n"))).to_vector<double>() == values);
  const std::vector<double> special = read_case("nan\n-0\nInfinity\n").to_vector<double>();
  CHECK((std::isnan(special[0]) && std::signbit(special[1]) && special[2] == HUGE_VAL));
}

TEST_CASE("the other numbers say what 1,234 and 1.234 are, or they are refused") {
  check_all_give(Array::of<double>({1.234, 5}),
                 {"1.234\n5.000\n", "a,b\n1.234,x\n5,y\n|a", "a;b\n1,234;0,5\n5;1\n|a",
                  "a\tb\n1.234\t0.5\n5\t1\n|a", "a\n1,234\n5,0\n"});
  check_all_give(Array::of<double>({1234, 2345.5}),
                 {"\"1,234\"\n\"2,345.5\"\n", "a;\n1.234;\n2.345,5;\n"});
  check_all_give(Array::of<std::int64_t>({1234, 2345678}), {"\"1,234\"\n\"2,345,678\"\n"});
  check_refusals({
      {"n\n987\n\"1,234\"\n", "line 3, column \"n\": the comma in \"1,234\" may be"},
      {"987\n1.234\n", "line 2, column 1: the point in"},
      {"n\n1,234\n2,345\n", "the comma in \"1,234\" may be"},
      {"a;b\n987;1\n1.234;2\n", "line 3, column \"a\": the point in \"1.234\" may be"},
      {"a,b\n1.234,\"0,5\"\n|a", "the point in"},
      {"a,b\n\"1,234\",0.5\n|a", "the comma in"},
      {"a;b\n1,5;2\n2.5;3\n", "line 3, column \"a\": \"2.5\" has a decimal point"},
  });
}

TEST_CASE("commas that may be separators or decimal are refused") {
  check_refusals({
      {"1,5\n2,25\n", "line 1: \"1,5\" may be one number or a row"},
      {"3\n1,5\n", "line 2: \"1,5\" may be one number or a row of another length"},
      {"1,234.50\n2,345.00\n", "may be one number"},
      {"My table\n1,2\n3,4\n", "line 2: \"1,2\" may be"},
      {"Price, EUR\n1,5\n2,5\n", "sep=;"},
  });
}

TEST_CASE("a cell that holds no number is named, in the first row too") {
  check_refusals({
      {"a,b\n1,2\n3,\n", "line 3, column \"b\": the cell is empty"},
      {"a,b\r\n\r\n\"x\r\ny\",2\r\nz,\r\n|b", "line 5, column \"b\": the cell is empty"},
      {"1,,3\n4,5,6\n", "line 1, column 2: the cell is empty"},
      {",2.5\n3,4\n", "line 1, column 1: the cell is empty"},
      {"a\n1\n\n2\n3\n", "line 3: in a file of one column, a blank line may be an empty cell"},
      {"a\n\"\"\n2\n", "line 2, column \"a\": the cell is empty"},
      {"NA\n1\n2\n", "line 1, column 1: \"NA\" is not a number"},
      {"a\n#DIV/0!\n2\n", "line 2, column \"a\": \"#DIV/0!\" is not a number"},
      {"\u20AC5\n6\n", "currency"},
      {"a;b\n5%;1\n6%;2\n", "line 2, column \"a\": \"5%\" is not a number"},
      {"5 kg\n6\n", "line 1: \"5 kg\" may be a header or a number"},
      {"\uFF15\n6\n", "line 1, column 1"},
      {"100 200\n300 400\n", "\"100 200\" is not a number"},
      {"a\n1,23,456.5\n|a", "is not a number"},
      {"day,price\nMon,1.5\nTue,2\n", "line 2, column \"day\": \"Mon\" is not a number"},
      {"a,b\nx,1\ny,z\n1,2\n", "line 2, column \"a\""},
      {"a,b\n1,2\nSource: a bank\n|b", "line 3, column \"a\": \"Source: a bank\""},
      {"18446744073709551615\n", "does not fit i64"},
      {"1e999\n", "outside the range of f64"},
  });
}

TEST_CASE("a row of another length is refused, since its cells may have moved") {
  check_refusals({
      {"a,b\n1,2\n3\n", "line 3: it has 1 cell, but line 1 has 2"},
      {"1.5,2\n3,4,5\n", "line 2: it has 3 cells, but line 1 has 2"},
      {"a,b\n1,5,2,5\n|b", "line 2: it has 4 cells, but line 1 has 2"},
      {"a,b,note\n1,2,\n1,234,5,\n|b", "line 3: it has 4 cells, but line 2 has 3"},
      {"a,b\n\"x,1\ny,2\n|b", "line 2: a quote is opened and never closed"},
      {"a,b\n\"x\"y,1\n\"z\",2\n|b", "line 2: a quote is out of place"},
  });
}

TEST_CASE("a doubtful header or foot is refused") {
  check_refusals({
      {"a,b\n1,2\n|c", "line 1: there is no column \"c\" among \"a\", \"b\""},
      {"Gr\xF6\xDF\x65;b\n1;2\n|Gr\u00F6\u00DFe", "save the file as UTF-8"},
      {"a,b,a\n1,2,3\n|a", "line 1: columns 1 and 3 are both named \"a\""},
      {"1,2\n3,4.5\n|1", "it has no header"},
      {",a\n0,1.5\n", "line 1: column 1 has no name"},
      {"0,1\n0.5,0.25\n", "line 1: these whole numbers may be the columns' names"},
      {"2023;2024\n0,5;0,25\n", "may be the columns' names"},
      {"a,b\n|b", "line 1: no numbers follow"},
      {"a,b\nx,1\ny,5\nGrand Total,6\n|b", "line 4: \"Grand Total\" looks like a row of totals"},
      {"a,b\nx,1\nTotal,1\n|b", "line 3: \"Total\""},
      {"a,b\nx,1\ny,5\n,6\n|b", "line 4: this row holds the sum"},
      {"1;2\n3;4\n5;6\n;\n9;12\n", "line 5: this row holds the sum"},
  });
}

TEST_CASE("what is not CSV is named") {
  check_refusals({
      {"", "it is empty"},
      {"\uFEFF\r\n|a", "it is empty"},
      {"PK\3\4", ".xlsx"},
      {std::string("\xFF\xFE"
                   "1\0",
                   4),
       "UTF-16"},
      {std::string("1\0", 2), "null byte"},
      {"sep=:\n1:2\n", "line 1: the separator is a comma, a semicolon or a tab"},
  });
}

TEST_CASE("a row may have 32 MB") {
  const std::string spaces(16'000'000 - 2, ' ');
  const std::string text = "sep=;\n1\n\"" + spaces + "\n" + spaces + "2\"";
  CHECK(read(text, {}).to_vector<int>() == std::vector{1, 2});
  CHECK_THROWS_WITH(read(text + " ", {}), has("line 3: the row is over the limit of 32"));
}

TEST_CASE("Array::load takes FILE:COLUMN, and either may hold a colon") {
  const std::string path = test::scratch_folder() + "/12:30.csv";
  test::write_file(path, "t: s,x\n1,2.5\n");
  CHECK(Array::load(path).to_vector<double>() == std::vector{1.0, 2.5});
  CHECK(Array::load(path + ":t: s").to_vector<int>() == std::vector{1});
  CHECK_THROWS_WITH(Array::load(path + ":y"), has("cannot read " + path + ": line 1"));
}

}  // namespace
}  // namespace catenc::runtime::csv
