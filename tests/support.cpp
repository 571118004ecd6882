#include "support.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include "device/placement.hpp"
#include "io/toml.hpp"

namespace undula::test {

void OnEachDevice::SetUp() {
    if (std::string_view(GetParam()) == "cpu") return;
    static const gpu::Survey survey = gpu::survey();
    if (survey.cards.empty()) GTEST_SKIP() << survey.obstacle;
}

Resources OnEachDevice::resources(Precision precision) {
    return {.device = GetParam(), .threads = 2, .precision = precision};
}

Device OnEachDevice::device() {
    return place(resources(), {}).device;
}

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "undula-test-XXXXXX";
    if (!mkdtemp(name.data())) throw RunError("cannot make a scratch folder");
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

Case with(Case base, const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments) io::assign(base, assignment);
    return base;
}

Case condensate(const std::vector<int>& points, const std::vector<double>& half_lengths,
                const std::vector<std::string>& assignments) {
    Value::List box;
    for (const double half : half_lengths) box.emplace_back(std::vector{-half, half});
    Case description;
    description.settings.set("solver", "gpe");
    description.settings.set("grid.points", Value::List(points.begin(), points.end()));
    description.settings.set("grid.box", box);
    return with(description, assignments);
}

Value summary_of(const Case& description, const Resources& resources) {
    return run(description, {.resources = resources}).summary;
}

Numbers numbers(const Value& list) {
    Numbers values(list.list().size());
    std::ranges::transform(list.list(), values.begin(), &Value::number);
    return values;
}

const Numbers& column(const Result& result, const std::string& table, const std::string& name) {
    const std::vector<Column>& columns = result.tables.at(table).columns;
    return columns.at(std::ranges::find(columns, name, &Column::name) - columns.begin()).values;
}

Values random_values(Index count, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    Values values(count);
    for (auto& value : values) value = {normal(random), normal(random)};
    return values;
}

double distance(std::span<const std::complex<double>> a, std::span<const std::complex<double>> b) {
    EXPECT_EQ(a.size(), b.size());
    double difference = 0;
    double size = 0;
    for (std::size_t n = 0; n < std::min(a.size(), b.size()); ++n) {
        difference += std::norm(a[n] - b[n]);
        size += std::norm(b[n]);
    }
    return std::sqrt(difference / size);
}

}  // namespace undula::test
