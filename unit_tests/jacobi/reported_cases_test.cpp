// Matrices on which other SVD codes have hung or given wrong factors, from public bug reports.
#include <limits>

#include "support/fixture.hpp"

namespace orthobatch::testing {
namespace {

struct ReportedCase {
  const char* name;
  int rows;
  int columns;
  bool is_single;
  std::vector<double> entries;  ///< Column by column.
  std::vector<Wide> values;     ///< Of the entries rounded to that precision, computed with 80 digits.
};

const ReportedCase cases[] = {
    {"rank2_3x3",
     3,
     3,
     false,
     {0, 3.58442287931538747e-02, 0, 0, 3.81743062695684907e-02, 0, 0, 0, -5.55555555555555733e-02},
     {0.055555555555555573L, 0.05236493480315599L, 0}},
    {"equal_values_3x2",
     3,
     2,
     false,
     {-1.6175067619642277e-05, -1.6175067619642270e-05, 3.0662409276442540e-21, 1.6175067619642277e-05,
      -1.6175067619642277e-05, 2.3002860307475551e-21},
     {2.2875000000000004e-5L, 2.2874999999999998e-5L}},
    {"close_values_3x6",
     3,
     6,
     false,
     {-2.3588494081694974e-03, 3.3359168246290603e-03, -2.3588494081695022e-03, -2.3602176428346553e-03,
      3.3378518006490351e-03, -2.3602176428346587e-03, -3.3360574050870077e-03, 0, 3.3360574050869769e-03,
      -2.3589487578561312e-03, 3.3360573263032968e-03, -2.3589487578561286e-03, -3.3359167956075490e-03, 0,
      3.3359167956075399e-03, -3.3378517656821728e-03, 0, 3.3378517656821581e-03},
     {0.0081729889620529665L, 0.008172988949988998L, 1.1151719402739966e-17L}},
    {"twice_identity_2x2", 2, 2, true, {2, 0, 0, 2}, {2.0L, 2.0L}},
    {"rotation_2x2", 2, 2, true, {0, 1, -1, 0}, {1.0L, 1.0L}},
    {"negative_determinant_3x3",
     3,
     3,
     true,
     {-45.003811, 0.934495, -0.722628, 0.929553, -44.535431, 0.385308, -0.704581, 0.370609, -44.987701},
     {46.239156984620533L, 44.501773708364908L, 43.786015638386135L}},
    {"alignment_3x3",
     3,
     3,
     false,
     {0.24777976656646927, 0.5832953614864118, -0.3738110622901052, 0.5496207895780494, -0.38015695826419854,
      0.359160059894174, -0.7403583528727136, -0.03392366142812886, -0.09620293929130566},
     {0.99999999999999987L, 0.82188660204398155L, 2.1864274266315212e-17L}},
    {"rank1_4x4",
     4,
     4,
     false,
     {308.2985565973347, 306.8843430349616, 306.8843430349616, 306.17723625377505, 308.2985565973347,
      306.8843430349616, 306.8843430349616, 306.17723625377505, 308.2985565973347, 306.8843430349616,
      306.8843430349616, 306.17723625377505, 308.2985565973347, 306.8843430349616, 306.8843430349616,
      306.17723625377505},
     {1228.2483462231894L, 0, 0, 0}},
    {"zero_2x2", 2, 2, false, {0, 0, 0, 0}, {0, 0}},
    {"scalar_1x1", 1, 1, true, {1.23}, {1.2300000190734863L}},
};

class Reported : public SvdTest {};

TEST_P(Reported, MatricesMeetTheContractAndTheirKnownValues) {
  for (const ReportedCase& known : cases) {
    SCOPED_TRACE(known.name);
    const Matrix given = make_matrix(known.rows, known.columns,
                                     [&](int i, int j) { return Entry(known.entries[j * known.rows + i]); });
    Reference reference(rounded(given, precision()), precision());
    if (known.is_single == format().is_single) {
      for (std::size_t i = 0; i < known.values.size(); ++i) {
        EXPECT_LE(std::abs(reference.values[i] - known.values[i]), 1e-16L * known.values[0])
            << "the reference itself";
      }
    }
    expect_contract({reference}, {precision(), {SvdVectors::All, SvdVectors::All}});
    expect_contract({reference}, {precision(), {SvdVectors::None, SvdVectors::None}});
  }
}

TEST_P(Reported, NonFiniteMatricesReturn) {
  Matrix with_nan = draw("identity", precision(), 2, 2, 0);
  with_nan(0, 0) = std::numeric_limits<Wide>::quiet_NaN();
  Matrix with_infinity = make_matrix(3, 3, [](int, int) { return Entry(1); });
  with_infinity(0, 0) = std::numeric_limits<Wide>::infinity();
  for (const Matrix& matrix : {with_nan, with_infinity}) {
    EXPECT_EQ(runner()({precision()}, {matrix})[0].status, Status::NonFiniteInput);
  }
}

INSTANTIATE_TEST_SUITE_P(Svd, Reported, SvdTest::everywhere(), SvdTest::name);

}  // namespace
}  // namespace orthobatch::testing
