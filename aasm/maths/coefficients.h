// The maths functions' coefficients, lowest power first. scripts/fit_maths.py prints this file.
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

// tanh x = x + x^3 P(x^2) for |x| <= 7/8.
// The fit is within 1.1e-8 in f32 and 4.5e-18 in f64.
inline constexpr Numbers kTanh{
    {-0x1.555518p-2, 0x1.1104aap-3, -0x1.b8697p-5, 0x1.58543p-6, -0x1.cae57p-8, 0x1.6747e2p-10},
    {-0x1.5555555555537p-2, 0x1.111111110f4b8p-3, -0x1.ba1ba1b8f235bp-5, 0x1.664f485158156p-6,
     -0x1.226e307c70ccp-7, 0x1.d6d3304c402ap-9, -0x1.7d9c50bc79a6dp-10, 0x1.351f7da0d5691p-11,
     -0x1.f2ec895b37b72p-13, 0x1.8b9ac7df88692p-14, -0x1.279a302ac97e8p-15, 0x1.7bfc3f9715afp-17,
     -0x1.645c18cb8483cp-19, 0x1.5c29f04b3dbc5p-22},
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

// erfc x = e^(x R(x) - x^2) / (1 + 2 x) from x = 0 until it underflows.
// The fit is within 8.4e-10 in f32 and 1.6e-17 in f64.
inline constexpr Rational kErfc{
  {
    {0x1.be4518p-1, 0x1.33c34ap+1, 0x1.061f82p+1, 0x1.d62e8cp-1, 0x1.d79856p-3, 0x1.6942aap-6},
    {0x1.be4515f7ac8f9p-1, 0x1.84f4f4dae65b4p+2, 0x1.14b5c44ec4d6p+4, 0x1.ac0c96ceb8b23p+4,
     0x1.9ca8f4058cb8ap+4, 0x1.101b34f8eb7c9p+4, 0x1.018bee743be6bp+3, 0x1.644dff4a2b7e2p+1,
     0x1.662804fe07acp-1, 0x1.f7dd1e7d05e4cp-4, 0x1.c4e96a02442bdp-7, 0x1.8488d5c3cfb96p-11},
  }, {
    {0x1p+0, 0x1.28b7b6p+2, 0x1.039f34p+3, 0x1.cdebc6p+2, 0x1.e40002p+1, 0x1.26a15cp+0,
     0x1.75dec2p-3},
    {0x1p+0, 0x1.1b3553d2f2a03p+3, 0x1.0c24e083af3a6p+5, 0x1.20a73c098847dp+6, 0x1.8e4af5546ad2ap+6,
     0x1.7a2d521553f6p+6, 0x1.02aec500eebebp+6, 0x1.058935cef8438p+5, 0x1.8a3a21ffb8b88p+3,
     0x1.b6d71bf25f16ep+1, 0x1.5d0045abae9f5p-1, 0x1.6cb110e9af227p-4, 0x1.921a2f79f2066p-8},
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

// The normal quantile of a tiny p is -(s + R(s)) for s = sqrt(-2 log(4 p (1 - p))).
// The fit is within 1.0e-9 in f32 and 1.9e-17 in f64.
inline constexpr Rational kFarQuantile{
  {
    {0x1.771f14p+0, -0x1.15a244p+0, -0x1.136744p-3, -0x1.758afep-12},
    {0x1.0b0c3cf6ecef3p-1, -0x1.367c5f9e94dfdp-3, -0x1.1084f47e82489p-2, -0x1.3289096c75db2p-5,
     -0x1.7fd6a21475ec2p-10, -0x1.210f20f48828bp-16, -0x1.97394eaa50997p-25,
     -0x1.5cc9c0c2d2e41p-38},
  }, {
    {0x1p+0, 0x1.865a02p+0, 0x1.809558p-1, 0x1.19a292p-5},
    {0x1p+0, 0x1.651ff138bf774p-1, 0x1.598617282e27ep-1, 0x1.6ceb7105d2a9fp-3, 0x1.d9c0f87a3c767p-7,
     0x1.a278a962f0f8dp-12, 0x1.d69c192058daep-19, 0x1.e0fd8c3237cc5p-28},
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

// The error of Stirling's formula for log n! is t R(t) for t = 1 / n <= 1.
// The fit is within 3.8e-8 in f32 and 1.1e-16 in f64.
inline constexpr Rational kStirling{
  {
    {0x1.555556p-4, 0x1.887af6p-5, 0x1.ccc63ep-6, -0x1.5496d2p-10},
    {0x1.5555555555556p-4, 0x1.c72073536dc86p-2, 0x1.4e1b82dff541bp+0, 0x1.185dc98edab76p+1,
     0x1.21709b91b4586p+1, 0x1.51f24b3a30fe1p+0, 0x1.804834b6a3158p-2, 0x1.718ac0faca80cp-6,
     0x1.8bd21f46bee7bp-18},
  }, {
    {0x1p+0, 0x1.265cdp-1, 0x1.7b9da2p-2, 0x1.1ba988p-8},
    {0x1p+0, 0x1.5558567e925dp+2, 0x1.f63a5560fed9ep+3, 0x1.a764e24243f7p+4, 0x1.ba60bda3276a4p+4,
     0x1.0ac2a0c646c9bp+4, 0x1.5215e75fd1c12p+2, 0x1.39a3b213d9a09p-1, 0x1.d1c7032a61a7ep-7},
  },
};

}  // namespace catenc::aasm::maths
