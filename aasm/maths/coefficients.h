// The maths functions' coefficients, lowest power first. From scripts/generate/fit_maths.py.
#pragma once

#include <array>
#include <cstdint>

#include "aasm/maths/polynomial.h"

// clang-format off
namespace catenc::aasm::maths {

// log 2 as a sum, largest part first.
inline constexpr Numbers kLn2{
    {0x1.62e43p-1, -0x1.05c61p-29},
    {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
};

// 2 / 3 as a sum, largest part first.
inline constexpr Numbers kTwoThirds{
    {0x1.555556p-1, -0x1.555556p-26},
    {0x1.5555555555555p-1, 0x1.5555555555555p-55},
};

// pi / 2 as a sum, largest part first.
inline constexpr Numbers kHalfPi{
    {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50},
    {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
};

// log2 e as a sum, largest part first.
inline constexpr Numbers kLog2E{
    {0x1.715476p+0, 0x1.4ae0cp-26},
    {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56},
};

// log10 e as a sum, largest part first.
inline constexpr Numbers kLog10E{
    {0x1.bcb7b2p-2, -0x1.5b235ep-27},
    {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57},
};

// log10 2 as a sum, largest part first.
inline constexpr Numbers kLog10Of2{
    {0x1.344136p-2, -0x1.ec10cp-27},
    {0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59},
};

// log(2 pi) / 2 as a sum, largest part first.
inline constexpr Numbers kHalfLogTwoPi{
    {0x1.d67f1cp-1, 0x1.0c97d6p-26},
    {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55},
};

// 1 / (2 pi) in base 2^64, starting with its whole part.
inline constexpr std::array<std::uint64_t, 20> kTurnsPerRadian{
    {0x0000000000000000, 0x28BE60DB9391054A, 0x7F09D5F47D4D3770, 0x36D8A5664F10E410,
     0x7F9458EAF7AEF158, 0x6DC91B8E909374B8, 0x01924BBA82746487, 0x3F877AC72C4A69CF,
     0xBA208D7D4BAED121, 0x3A671C09AD17DF90, 0x4E64758E60D4CE7D, 0x272117E2EF7E4A0E,
     0xC7FE25FFF7816603, 0xFBCBC462D6829B47, 0xDB4D9FB3C9F2C26D, 0xD3D18FD9A797FA8B,
     0x5D49EEB1FAF97C5E, 0xCF41CE7DE294A4BA, 0x9AFED7EC47E35742, 0x1580CC11BF1EDAEA},
};

// e^r = 1 + r P(r) for |r| <= log 2.
// The fit is within 1.8e-8 in f32 and 1.1e-17 in f64.
inline constexpr Numbers kExp{
    {0x1p+0, 0x1.00001p-1, 0x1.55552ep-3, 0x1.554858p-5, 0x1.111cc8p-7, 0x1.7208aep-10,
     0x1.9f4406p-13},
    {0x1.fffffffffffffp-1, 0x1.fffffffffffeep-2, 0x1.555555555563fp-3, 0x1.5555555556d26p-5,
     0x1.1111111101f1fp-7, 0x1.6c16c1697e5bdp-10, 0x1.a01a01baa4d0ap-13, 0x1.a01a05c155c2p-16,
     0x1.71de24251d1f8p-19, 0x1.27e1adacc3fdbp-22, 0x1.ae753d9f5c5cap-26, 0x1.21842b05798aep-29,
     0x1.5d544d9437d3ep-33},
};

// e^r = 1 + r + r^2 P(r) for |r| <= log(2) / 2.
// The fit is within 4.7e-10 in f32 and 3.0e-19 in f64.
inline constexpr Numbers kExpm1{
    {0x1p-1, 0x1.555554p-3, 0x1.5554fp-5, 0x1.11130ap-7, 0x1.6d439p-10, 0x1.9e03bap-13},
    {0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f647p-7,
     0x1.6c16c16c1ab4ap-10, 0x1.a01a01b00d13ap-13, 0x1.a01a018de9944p-16, 0x1.71ddf7eecfeebp-19,
     0x1.27e51395b468cp-22, 0x1.af5f71e000413p-26, 0x1.1f19a98e12d5cp-29},
};

// tanh x = x + x^3 P(x^2) for |x| <= 5/8.
// The fit is within 4.5e-9 in f32 and 1.0e-17 in f64.
inline constexpr Numbers kTanh{
    {-0x1.555534p-2, 0x1.110756p-3, -0x1.b8415ep-5, 0x1.52428ap-6, -0x1.764f8p-8},
    {-0x1.55555555555p-2, 0x1.111111110ad6cp-3, -0x1.ba1ba1b50c0c4p-5, 0x1.664f477bb6761p-6,
     -0x1.226e163f3c135p-7, 0x1.d6cf2a2ea0cb1p-9, -0x1.7d68b693ce1bep-10, 0x1.33668542f3e74p-11,
     -0x1.df58c38b64638p-13, 0x1.4397ff7a4bfcap-14, -0x1.0db395d10e2dcp-16},
};

// log(1 + f) = f + f^2 P(f) for 1 + f within a factor sqrt 2 of 1.
// The fit is within 3.0e-8 in f32.
inline constexpr Numbers kLog{
    {-0x1.fffffap-2, 0x1.5556f4p-2, -0x1.0004bp-2, 0x1.98d2a8p-3, -0x1.535a1ep-3, 0x1.3183bp-3,
     -0x1.2515dp-3, 0x1.65f25p-4},
    {},
};

// 2 atanh s = 2 s + s^3 P(s^2) for s = f / (2 + f), with f as above.
// The fit is within 1.2e-18 in f64.
inline constexpr Numbers kAtanh{
    {},
    {0x1.5555555555592p-1, 0x1.999999997fef5p-2, 0x1.24924941e50b2p-2, 0x1.c71c521017abep-3,
     0x1.74663e0385085p-3, 0x1.39a1c7a4387fp-3, 0x1.2f0537583e84fp-3},
};

// 2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2), likewise.
// The fit is within 7.7e-23 in f64.
inline constexpr Numbers kPreciseAtanh{
    {},
    {0x1.9999999999996p-2, 0x1.2492492492f48p-2, 0x1.c71c71c59810dp-3, 0x1.745d18288a387p-3,
     0x1.3b136500b7f6ep-3, 0x1.1120670322d1dp-3, 0x1.de3eaf69ef3c1p-4, 0x1.eabbe0baaaad3p-4},
};

// sin r = r + r^3 P(r^2) for |r| <= pi / 4.
// The fit is within 4.2e-9 in f32 and 3.7e-18 in f64.
inline constexpr Numbers kSin{
    {-0x1.555544p-3, 0x1.1106d6p-7, -0x1.992464p-13},
    {-0x1.5555555555549p-3, 0x1.111111110f88dp-7, -0x1.a01a019c11824p-13, 0x1.71de35767aeaep-19,
     -0x1.ae5e64bc7cf93p-26, 0x1.5d927ac6a493dp-33},
};

// cos r = 1 + r^2 P(r^2) for |r| <= pi / 4.
// The fit is within 1.3e-10 in f32 and 5.7e-20 in f64.
inline constexpr Numbers kCos{
    {-0x1p-1, 0x1.55554ap-5, -0x1.6c0c1ep-10, 0x1.99e336p-16},
    {-0x1p-1, 0x1.555555555554bp-5, -0x1.6c16c16c1502p-10, 0x1.a01a019c90c66p-16,
     -0x1.27e4f7f2f64ep-22, 0x1.1ee9dcd65f16cp-29, -0x1.8fa712921d225p-37},
};

// erf x = x + x P(x^2) for |x| <= 1.
// The fit is within 1.4e-9 in f32 and 1.4e-17 in f64.
inline constexpr Numbers kErfNear{
    {0x1.06eba8p-3, -0x1.81274p-2, 0x1.ce2d4ep-4, -0x1.b7fe5p-6, 0x1.542b6ap-8, -0x1.a4f424p-11,
     0x1.4bee6cp-14},
    {0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408d9p-4, -0x1.b82ce311ee38ap-6,
     0x1.565bccf7e9602p-8, -0x1.c02db015b032ep-11, 0x1.f9a2b76f01a6ap-14, -0x1.f4ca21d3efb46p-17,
     0x1.b97e52e74ee1cp-20, -0x1.5bfece06032dbp-23, 0x1.d6e62ae79142p-27, -0x1.ab1c6b8abe4adp-31},
};

// erf x = 1 - e^P(x - 1) from x = 1 until it rounds to 1.
// The fit is within 7.9e-9 in f32 and 1.2e-17 in f64.
inline constexpr Numbers kErfFar{
    {-0x1.d97fcp+0, -0x1.51c99ep+1, -0x1.afaec8p-1, -0x1.53a774p-5, 0x1.423c04p-7, -0x1.d4e112p-10,
     0x1.7269d6p-13},
    {-0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c21ap+1, -0x1.afabc11a2b754p-1, -0x1.5477f098d21p-5,
     0x1.48c9d352023dfp-7, -0x1.033f55058e44dp-9, 0x1.f1aee6b6dc4eep-13, 0x1.b94e79b9d6d45p-16,
     -0x1.c8953493207a2p-16, 0x1.45461e3bbd179p-17, -0x1.2155fbd6355e6p-19, 0x1.df1dc814fa4d2p-23,
     0x1.9a6d47ff8a90ap-25, -0x1.f726123c2f883p-26, 0x1.fa8da89a528ep-28, -0x1.305db9c5405bbp-30,
     0x1.a6f306fbef499p-34, -0x1.0696e7c2baa56p-38},
};

// erfc x = e^(x R(x) - x^2) / (1 + 13/8 x) from x = 0 until it underflows.
// The fit is within 5.1e-10 in f32 and 6.0e-18 in f64.
inline constexpr Rational kErfc{
  {
    {0x1.fc8a3p-2, 0x1.5306f2p+0, 0x1.ca67cap-1, 0x1.f96896p-3, 0x1.73cce2p-7, -0x1.f5e952p-7},
    {0x1.fc8a2bef5921dp-2, 0x1.1062e342db7aap+1, 0x1.d400c30d983b3p+1, 0x1.b5caacc2bbb12p+1,
     0x1.01fc76b7d5517p+1, 0x1.90a552be80bb8p-1, 0x1.8a405fa84ff13p-3, 0x1.7b4e3dba16c8bp-6,
     -0x1.f8840f1d7bc3fp-10, -0x1.40152ed08f549p-10, -0x1.8a875d5734284p-13,
     -0x1.826a76426606fp-18},
  }, {
    {0x1p+0, 0x1.25fcf6p+2, 0x1.fec5d4p+2, 0x1.c4588p+2, 0x1.d80ccap+1, 0x1.1e60c8p+0,
     0x1.692b62p-3},
    {0x1p+0, 0x1.8d8f7a24f9f5ap+2, 0x1.0a8a09bd61c7dp+4, 0x1.9da3fff00a844p+4, 0x1.a57df194c9ad5p+4,
     0x1.2e4f770c07a83p+4, 0x1.3cc9083839cd1p+3, 0x1.ec9efe0320559p+1, 0x1.1b42bf90e20c1p+0,
     0x1.d5f5cd7b35ffdp-3, 0x1.07d2d41e76828p-5, 0x1.597486df6fa37p-9, 0x1.160de213aaef8p-14},
  },
};

// erfinv x = x (sqrt(pi) / 2 + w (1/8 + R(w))) for w = -log(1 - x^2).
// The fit is within 2.0e-9 in f32 and 1.7e-17 in f64.
inline constexpr Rational kErfinv{
  {
    {0x1.b653fep-4, 0x1.5d401cp-6, 0x1.318d7cp-9, 0x1.248446p-12, 0x1.539faap-18, -0x1.214106p-22},
    {0x1.b653f65fdcb75p-4, 0x1.c2bc594c75bfap-6, 0x1.d772f3afae9d6p-8, 0x1.555ad7aaf369cp-10,
     0x1.5c1f79902547ap-13, 0x1.60beee990429cp-16, 0x1.bc4b8529f7884p-20, 0x1.385412481e6cp-23,
     0x1.fb130814f0647p-28, 0x1.ea4b016d8a8cep-32, 0x1.a5364d6903ea6p-37, 0x1.0d8458af627edp-41,
     0x1.02b5d66a54caep-49, -0x1.020c88e662235p-51, -0x1.17bb872850a98p-59},
  }, {
    {0x1p+0, 0x1.75d9ecp-4, 0x1.147ce6p-5, 0x1.1a848ap-9, 0x1.d3c8c8p-13, 0x1.7dc4fp-19},
    {0x1p+0, 0x1.317701169d239p-3, 0x1.2ac9803877951p-4, 0x1.1e9ca3507669bp-7,
     0x1.fd0a08b5a97bfp-10, 0x1.7c011d3639c86p-13, 0x1.8c4f25b328c25p-16, 0x1.bda062892b12dp-20,
     0x1.2d6ac5ce98ab9p-23, 0x1.f473ffcc42dafp-28, 0x1.ba44a39f665e1p-32, 0x1.e9e63283a1f8ap-37,
     0x1.1cfdb97c042c1p-41, 0x1.01951267a894ep-47, 0x1.43a0c05781232p-56},
  },
};

// 2^23 (t - log2(1 + t)) = t P(t) for t in [0, 1], and it vanishes at both ends.
// The fit is within 3.3e-7 in f32.
inline constexpr Numbers kLog2Gap{
    {-0x1.c54a5p+21, 0x1.70ec16p+22, -0x1.e4a9aap+21, 0x1.4ce0aap+21, -0x1.8b1e6cp+20,
     0x1.415d74p+19, -0x1.f1a06ap+16},
    {},
};

// The normal quantile of u / 2 is v R(v) for v = -2^23 log2 u and u in [2^-32, 1].
// The fit is within 2.5e-7 in f32.
inline constexpr Rational kQuantile32{
  {
    {-0x1.bcc908p+16, -0x1.b60ab2p-7, -0x1.9fb972p-32, -0x1.82d322p-59, -0x1.e5c45p-89},
    {},
  }, {
    {0x1p+40, 0x1.54ce1ep+17, 0x1.f578e4p-8, 0x1.affe06p-34, 0x1.57de94p-62, 0x1.b72856p-94},
    {},
  },
};

// The normal quantile of u / 2 is v R(v) for v = log u and u in [2^-64, 1].
// The fit is within 2.9e-15 in f64.
inline constexpr Rational kQuantile64{
  {
    {},
    {0x1.40d931ff61aeap+0, -0x1.476003bf144bap+2, 0x1.052512c222398p+3, -0x1.a2c519bcca092p+2,
     0x1.6c15b228128d8p+1, -0x1.5d13ff8aee3c4p-1, 0x1.6c2549859bcd7p-4, -0x1.8ea8aa5d2b40ep-8,
     0x1.aeadc96b3dd04p-13, -0x1.9e3217f86b5a2p-19, 0x1.251b5fb8056fp-26, -0x1.858c8c4199a47p-36},
  }, {
    {},
    {0x1p+0, -0x1.25351ef66d425p+2, 0x1.0bf45242ffc3p+3, -0x1.f8411f2cd92bbp+2,
     0x1.086d7b91f0dc4p+2, -0x1.3b5d290ace463p+0, 0x1.a748168c0af3ep-3, -0x1.35c674378dd4ap-6,
     0x1.d5286bc231fd5p-11, -0x1.526d0ce90ce5fp-16, 0x1.9449bedb634bbp-23, -0x1.2dd16b2a8ef06p-31,
     0x1.dadcf01f45a71p-43},
  },
};

// 2^r = 1 + r P(r) for |r| <= 1/2.
// The fit is within 3.6e-9 in f32 and 5.3e-18 in f64.
inline constexpr Numbers kExp2{
    {0x1.62e43p-1, 0x1.ebfbd8p-3, 0x1.c6af78p-5, 0x1.3b30bp-7, 0x1.5f0a66p-10, 0x1.3f906cp-13},
    {0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a127p-5, 0x1.3b2ab6fba01b2p-7,
     0x1.5d87fe78a001dp-10, 0x1.4309130ebe975p-13, 0x1.ffcbfc5e63497p-17, 0x1.62bfc7d7e297bp-20,
     0x1.b525355cc4417p-24, 0x1.e61af3b9da41ap-28, 0x1.e9556fa074ed7p-32},
};

// arctan t = t + t^3 P(t^2) for |t| <= 1.
// The fit is within 1.7e-8 in f32 and 4.6e-18 in f64.
inline constexpr Numbers kArctan{
    {-0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a94p-3, 0x1.b4debap-4, -0x1.35511ap-4, 0x1.61efd4p-5,
     -0x1.0c1a0cp-6, 0x1.7eacd4p-9},
    {-0x1.5555555555526p-2, 0x1.99999999955b7p-3, -0x1.249249237f65fp-3, 0x1.c71c717fd2e5ep-4,
     -0x1.745d11aeb0d4p-4, 0x1.3b13669cca6f2p-4, -0x1.110e513b3b81p-4, 0x1.e1bba74cb4332p-5,
     -0x1.ae5e765c1ddb9p-5, 0x1.82dae2ce6c676p-5, -0x1.59a419b120f6dp-5, 0x1.2c2e8d09d29ebp-5,
     -0x1.e9fa93ff80cc3p-6, 0x1.683d57ad71b42p-6, -0x1.c790adf449d6p-7, 0x1.d7ba28c559232p-8,
     -0x1.7a3a64d1dc16ap-9, 0x1.b3fb912389404p-11, -0x1.3f36ac9a3c14p-13, 0x1.bbedc02242002p-17},
};

// arcsin x = x + x^3 P(x^2) for |x| <= 1/2.
// The fit is within 4.9e-9 in f32 and 1.5e-17 in f64.
inline constexpr Numbers kArcsin{
    {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6, 0x1.5959aap-5},
    {0x1.5555555555391p-3, 0x1.333333336e68ep-4, 0x1.6db6db4287ac1p-5, 0x1.f1c72c3527dc8p-6,
     0x1.6e89f493464ffp-6, 0x1.1c6bdd2534441p-6, 0x1.c6fe14592debp-7, 0x1.8ec100451f5c1p-7,
     0x1.abdf8d45a7b1cp-8, 0x1.3fea2b1bbb29p-6, -0x1.09c37c839ff12p-6, 0x1.05684b34ae369p-5},
};

// ndtr(-x) = e^(-x^2 / 2) / (sqrt(2 pi) x + R(x)) from x = 0 until it underflows.
// The fit is within 7.7e-10 in f32 and 4.2e-18 in f64.
inline constexpr Rational kNormalTail{
  {
    {0x1p+1, 0x1.428f16p+0, 0x1.aa0a78p-2, 0x1.31f464p-4, 0x1.98f644p-8},
    {0x1p+1, 0x1.3d07ef8fc3c79p+1, 0x1.9188bd7fc3dep+0, 0x1.4a2497844bd8p-1, 0x1.7ec24bf666c29p-3,
     0x1.420cbccbf2ea6p-5, 0x1.883d551df5817p-8, 0x1.4dd14bd370102p-11, 0x1.6a3d9ce98de5fp-15,
     0x1.826a064d49815p-20},
  }, {
    {0x1p+0, 0x1.15de94p+0, 0x1.21a918p-1, 0x1.5d92ecp-3, 0x1.e86f64p-6, 0x1.4645b8p-9},
    {0x1p+0, 0x1.b19ef7f084854p+0, 0x1.6b46b69fa8713p+0, 0x1.85c1d87d6a66p-1, 0x1.260023a682cd3p-2,
     0x1.4488b8d1454b4p-4, 0x1.0939b840c968fp-6, 0x1.3d7a59f28b68dp-9, 0x1.0b8d5f0fc366ap-12,
     0x1.2106b7ce72aabp-16, 0x1.34505b2e0c654p-21},
  },
};

// ndtri p = -v / (s + R(s - 5/8)) for v = -log 2p, s = sqrt(v / 2 + 25/64) and p <= 1/2.
// The fit is within 8.9e-9 in f32 and 7.1e-18 in f64.
inline constexpr Rational kNdtri{
  {
    {0x1.62114cp-3, 0x1.b0e8ap-1, 0x1.26c472p+0, 0x1.4aa378p-2, 0x1.c54438p-7},
    {0x1.62114cf50d942p-3, 0x1.86b5333e1dccbp+0, 0x1.5dd6d3f834d0cp+2, 0x1.498947146e6f6p+3,
     0x1.64fab3dcc68b2p+3, 0x1.cec211baec589p+2, 0x1.6d22c4d80f2c4p+1, 0x1.550982ecc3994p-1,
     0x1.5faae48a5b614p-4, 0x1.6d4bc2e449b39p-8, 0x1.5210c0050c0f4p-13, 0x1.c4070ce68df47p-20,
     0x1.0937b2433e5b5p-28},
  }, {
    {0x1p+0, 0x1.39fb92p+2, 0x1.d1266p+2, 0x1.b198d6p+1, 0x1.d62f2cp-2, 0x1.5856fcp-7},
    {0x1p+0, 0x1.1afb352126878p+3, 0x1.0249359f09f9bp+5, 0x1.fc8925d83e41ap+5, 0x1.299fe2e33b6b3p+6,
     0x1.b1a7ee2070716p+5, 0x1.9148b434b17cep+4, 0x1.d38e0e325fe82p+2, 0x1.48e80b0f5cd71p+0,
     0x1.04b386d562971p-3, 0x1.a85539b1fc597p-8, 0x1.36673a9a6cd44p-13, 0x1.435f932be1d01p-20,
     0x1.0fb1c63175ad2p-29},
  },
};

// gammaln(1 + t) = t (t - 1) R(t + 1/2) for t in [-1/2, 7].
// The fit is within 4.1e-17 in f64.
inline constexpr Rational kGammaln{
  {
    {},
    {0x1.86bc06134d7a7p-1, 0x1.41fe69d82b611p+2, 0x1.aa83c704fa25fp+3, 0x1.24d40ed45d921p+4,
     0x1.c1fec6278b7e3p+3, 0x1.87f4c66b64a07p+2, 0x1.7962ab5f0c1f4p+0, 0x1.7a04088afeeacp-3,
     0x1.60f0345d43a3bp-7, 0x1.f3940bab7330ap-13, 0x1.4798d5fc4295ap-20},
  }, {
    {},
    {0x1p+0, 0x1.d6cfe9e5cc3e2p+2, 0x1.624cf6e8c0569p+4, 0x1.1acdc81b84a09p+5, 0x1.0440554614da7p+5,
     0x1.1a67af0c665ap+4, 0x1.655532178cc1p+2, 0x1.fb41e8c2b02a4p-1, 0x1.7862a3db9a6d1p-4,
     0x1.0286d02698a91p-8, 0x1.054a68e98d5d3p-14, 0x1.b78631d4e80a8p-23},
  },
};

// gammaln x = (x - 1/2) log x - x + log(2 pi) / 2 + P(1 / x^2) / x from x = 8.
// The fit is within 2.2e-18 in f64.
inline constexpr Numbers kStirling{
    {},
    {0x1.5555555555545p-4, -0x1.6c16c16b2d434p-9, 0x1.a019fa3540c29p-11, -0x1.380d078ffd7ebp-11,
     0x1.b68ce4121db6ap-11, -0x1.ac401a9bd833cp-10},
};

// sin(pi r) / pi = r + r^3 P(r^2) for |r| <= 1/2.
// The fit is within 3.4e-19 in f64.
inline constexpr Numbers kSinc{
    {},
    {-0x1.a51a6625307d3p+0, 0x1.9f9cb402bc429p-1, -0x1.86a8e4720a1dep-3, 0x1.ac6805cc89cabp-6,
     -0x1.33816997cccbcp-9, 0x1.3746a18b56a1cp-13, -0x1.d3e6a618ddd17p-18, 0x1.07439e929f177p-22},
};

}  // namespace catenc::aasm::maths
