"""Calls of NumPy's functions, with holes. A letter stands for the same text throughout a form.

$x, $v, $a  the subject: any array, a vector or a matrix
$z, $Z      other arrays of its shape         $y, $Y  what broadcasts to it
$w          another vector                    $e      a rising vector
$k, $l      its axes                          $K      an axis, several or None
$j          an index along its first axis     $J      a vector of them
$m          a mask of its shape               $r, $c  masks of its first and its last axis
$S          a selection from it               $s      a number
$i          an integer from -2 to 2           $n, $N  integers from 1 to 3
$b, $B      True or False                     $t      a type
{a|b}       one of these
"""


def _rows(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.strip().splitlines())


# Given small multiples of a power of two, these do not round. So other calls may follow.
EXACT = _rows("""
    $x {+|-|*|<|<=|==|!=|>} $y
    $y {+|-|*|>=} $x
    $x {//|%} {2|-3|$n}
    $x {&|^} $y
    {-|~|+}$x
    ($x * 1) ** {2|$n}
    np.{add|subtract|multiply|minimum|maximum|fmax|fmin}($x, $y)
    np.{equal|not_equal|less|less_equal|greater|greater_equal|isclose}($x, $y)
    np.{logical_and|logical_or|logical_xor|bitwise_and|bitwise_or|bitwise_xor}($x, $y)
    np.{mod|fmod|floor_divide|remainder}($x, {2|-3|0.75|$n})
    np.{left_shift|right_shift|power}($x, $n)
    np.{abs|sign|square|negative|invert|floor|ceil|trunc|round|real|imag|conj}($x)
    np.{isnan|isinf|isfinite|logical_not}($x)
    np.nan_to_num($x, nan=$s, posinf=9, neginf=-9)
    np.where($m, {$x|$y}, $Y)
    np.where($m, $x, np.{nan|inf})
    np.select([$m, $z > 0], [$x, $Z], {0|$s})
    np.clip($x, {None|-1|$y}, {2|1.5})
    $x.astype({$t|float|bool})
    np.{asarray|array}($x{|, dtype=$t})
    np.{zeros_like|ones_like|copy|atleast_1d|atleast_2d|flipud|fliplr|transpose|flip}($x)
    np.full_like($x, {1|$s, float})
    np.full($x.shape, $s)
    np.ravel($x{|, 'F'})
    $x.{ravel|flatten}({|'F'})
    np.squeeze(np.expand_dims($x, $k), $k)
    np.expand_dims($x, {$k|-1|(0, 2)})
    np.{swapaxes|moveaxis}($x, $k, $l)
    np.tile($x, {$n|($n, $N)|(2, 1, 1)})
    np.repeat($x, $n{|, $k})
    np.repeat($v[:3], [2, 0, 1])
    np.roll($x, $i{|, $k})
    np.meshgrid($v, $w{|, indexing='ij'|, sparse=True})[{0|1}]
    np.{vstack|hstack|column_stack|dstack|stack|concatenate}({($x, $z)|[$x, $z, $Z]})
    np.{stack|concatenate}([$x, $z], axis=$k)
    np.hstack(($v, $w))
    np.r_[{$v, $w|0:$n, $v|$s, 2}]
    np.c_[$v, $z]
    np.append($x, {$y|$z, $k})
    np.insert($x, {$j|0}, $s{|, axis=0})
    np.delete($x, $j{|, axis=0})
    np.pad($x, {$n|($n, $N)}{|, 'edge'|, 'wrap'|, 'reflect'|, 'symmetric'|, constant_values=2})
    np.eye($n{|, $N|, k=$i|, $N, $i, dtype=$t})
    np.identity($n)
    np.{diag|tril|triu}({$v|$a}{|, $i})
    np.{diagonal|trace}($x{|, $i|, $i, $k, $l})
    np.take($x, $J{|, axis=0})
    $x[{$J|$j|::-1|1:|:-1|$J, ...|None|..., ::2}]
    np.take_along_axis($x, np.argsort($z, $k, kind='stable'), $k)
    np.{sum|min|max|any|all|ptp|count_nonzero|nansum|nanmin|nanmax}($x, $K{|, keepdims=True})
    $x.{sum|min|max|any|all}({|$K|axis=$K})
    np.{argmin|argmax}($x{|, $k|, $k, keepdims=True})
    np.{cumsum|sort}($x, {$k|None})
    np.argsort($x, $k, kind='stable')
    np.partition($v, $j)[$j]
    np.diff($x{|, 2|, axis=$k})
    np.diff($x * 1.0, {prepend|append}=$s)
    np.{add|minimum|maximum|logical_and|logical_or}.{accumulate|reduce}($x{|, $k})
    np.{add|subtract|multiply|minimum}.outer($x, $w)
    np.searchsorted($e, $x{|, side='right'})
    np.digitize($x, $e{|[::-1]}, $b)
    np.isin($x, {$w|[0, 1]}, invert=$b)
    np.{array_equal|allclose}($x, {$x|$z})
    np.histogram($x, {$e|4, (-2, 2)|[-1, 0, 3]}{|, weights=$z * 1.0})[0]
    np.bincount(np.abs($v) % 4{|, $z}, minlength=4)
    np.{dot|inner|outer|kron|matmul}($v, $z)
    np.{dot|matmul}($a, $z.T)
    $x @ $z[{0|-1}]
    np.{inner|kron|outer}($x, $z)
    np.cross(np.tile($x, 3)[..., :3], np.tile($z, 3)[..., -3:])
    np.einsum({'ij,ij->i'|'ij,kj'|'ij,ij'|'...j,...j->...'|'ij,ik->kj'}, $a, $z)
    np.convolve($v, $w{|, 'same'|, 'valid'})
    np.vander($v, $n, $b)
    np.polyval($w[:3], $x)
    np.linalg.matrix_power($a @ $a.T, {0|2|$n})
    np.arange({$n|$i, 4|3, $i, -1|0, $n, 0.5})
    {min|max}($v)
    {len|abs}($x)
    sum($x * 1.0)
    np.array({sorted|list}($v))
    np.array([2 * each for each in $x])
    np.{size|ndim}($x)
    np.{sum|any|all|count_nonzero|size|min|max|ptp|argmin|argmax|nansum}($S)
    $S.{sum()|max()|size|shape[0]|any()}
    {len|max}($S)
    $S[{0|-1|$i}]
    np.histogram($S, {$e|4, (-2, 2)})[0]
    $x[$r].{sum|min|max|any}({|0|axis=0})
    $a[:, $c].{sum|min|max}({|1|axis=-1})
    $a[$r].{sum|max|argmin}(axis=1).{sum|max}()
    $a[{$r, 0|$r, 1:|$j, $c|::-1, $c}].sum()
    $a[$r][{0|-1|-1, 0}]
    $a[$r].T @ $z[$r]
    $x[$m] @ $z[$m]
    $z[np.{where|nonzero|flatnonzero}($v > 0)].sum()
    np.{where|nonzero}($v > 0)[0][{0|-1}]
    np.unique($x)[{0|-1}]
    np.argpartition($v + np.arange(len($v)) / 64, $j)[$j]
    np.searchsorted($e, $S).sum()
    np.isin($S, $w).sum()
    np.stack([$x[$m], $z[$m]], {0|1}).{sum|max}({0|1}).sum()
    np.{sort|cumsum|diff}($a[$r], axis=1).sum(0)
    $v[np.argsort($z, kind='stable')][$m].{sum|max}()
    np.{minimum|maximum|add|logical_and|logical_or}.accumulate($x[$m])[-1]
    np.unique($x).{size|sum()}
    np.unique($v, return_counts=True)[1].max()
""")

# These follow one another in $S, which starts as $x[$m].
SELECTIONS = _rows("""
    ($S {+|*|-} $s)
    np.{sort|cumsum|diff|abs|square}($S)
    $S[{1:|:2|:-1|-2:|$i:|:$i}]
    $S[$S > 0]
    ($S > 0)
    np.where($S > 0, $S, $s)
    $S.{copy()|astype(float)}
""")

WRITES = _rows("""
    $x[$m] {=|+=|-=|*=} $s
    $x[$m] {=|+=|-=} {$z[$m]|2 * $x[$m]|np.abs($z[$m]) + $Z[$m]|np.cumsum($z[$m])}
    $x[$m] = {$z[$m].sum()|$z.max()|len($x[$m])}
    $x[$r] {=|+=} {$s|$z[$r]|$z[0]|$x[0]}
    $a[:, $c] {=|-=} {$s|$z[:, $c]|$z[:, :1]}
    $a[$r, {0|-1}] {=|+=} {$s|$z[$r, 0]}
    $a[$r, 1:] {=|+=} {$s|$a[$r, :-1]}
    $a[$j, $c] {=|+=} {$s|$z[0, $c]|$z[0][$c]}
    $x.T[$m.T] {=|+=} {$s|$z.T[$m.T]}
    $v[1:][$m[1:]] {=|+=} {$s|$v[:-1][$m[1:]]}
    $x[np.where($r)] {=|+=} $s
    $x[$x > 0] = $x[$x > 0] {- 1|* -1|> 1}
    $x[{$j|...|::2|$J}] {=|+=} $s
    $x {+=|-=|*=} $y
    np.{add|maximum|multiply}($z, $y, out=$x{|, where=$m})
    np.fill_diagonal($a, {$s|$w})
    np.put_along_axis($x, np.argmax($z, $k, keepdims=True), $s, $k)
    np.{add|multiply|minimum|maximum}.at($v, $J, {$s|$z[$J]})
    $x.{sort()|sort($k)|fill($s)}
    np.nan_to_num($x, copy=False, posinf=9, neginf=-9)
""")

# These round, so only their results are compared. NumPy would give f16 for a narrow integer.
ROUNDED = _rows("""
    $x / $y
    np.{sqrt|exp|exp2|expm1|log|log2|log10|log1p|cbrt|rint|sinc|deg2rad|rad2deg}($x)
    np.{fabs|sin|cos|tan|sinh|cosh|tanh|arcsin|arccos|arctan|arcsinh|arccosh|arctanh}($x / 4)
    np.{hypot|logaddexp|divide|heaviside}($x, $y)
    np.{arctan2|copysign}($x + 0.125, $y + 0.125)
    np.power(np.abs($x), {0.5|-1.5|$z / 2})
    np.round($x / 7, $n)
    special.{erf|erfc|ndtr|log_ndtr|expit|gammaln|gamma}($x / 4 + 0.03125)
    special.{ndtri|erfinv|erfcinv|logit}($x / 8)
    special.{xlogy|betaln}(np.abs($x) + 0.5, np.abs($z) + 0.5)
    special.{logsumexp|softmax}($x / 2{|, $k})
    special.logsumexp($x / 2, $K, np.abs($z / 2), $b)
    stats.norm.{pdf|logpdf|cdf|logcdf|sf|ppf}($x.astype(float) / 8{|, $s, $n})
    math.{sqrt|log|exp|floor|ceil|erf|atan|lgamma}(abs(float($v[$j])) + 0.25)
    np.{mean|var|std|median|average|nanmean|nanvar|nanstd}($x, $K{|, keepdims=True})
    np.{var|std}($x, $K, ddof=1)
    np.{prod|cumprod}(np.clip($x, -2, 2), $k)
    np.quantile(np.nan_to_num($x, posinf=9, neginf=-9), {0.3|[0, 0.5, 1]}, $K, keepdims=$b)
    np.percentile(np.nan_to_num($x, posinf=9, neginf=-9), {30|[5, 95]}{|, $k})
    np.average($x, {None|$k}, np.abs($z) + 1)
    np.cov({$v|$a|$v, $z}{|, rowvar=False|, bias=True|, ddof=0})
    np.corrcoef({$a|$v, $z|$a, rowvar=False})
    np.interp($x, $e, $e * $e{|, -5, 5|, period=16})
    np.histogram($x, {$n|4|$e}, density=$b)[{0|1}]
    np.trapezoid($x{|, dx=0.1|, $z|, axis=$k})
    np.gradient($x{|, 0.3}, axis=$k)
    np.{linspace|logspace}($s, 2, {$n|5}{|, endpoint=False})
    np.geomspace($n, 20, $N)
    np.array(np.unravel_index(np.{argmin|argmax}($x), $x.shape))
    np.linalg.norm($x{|, axis=$k|, 1, $k|, np.inf, $k, True|, 3, $k})
    np.linalg.norm($a, {'fro'|1|np.inf|-1})
    np.linalg.{cholesky|inv|det}($a @ $a.T / 16 + np.eye(len($a)))
    np.linalg.solve($a @ $a.T / 16 + np.eye(len($a)), $z{|[:, 0]})
    np.linalg.lstsq(np.vstack([$a, np.eye($a.shape[1])]), np.append($z[:, 0], $Z[0]))[{0|1|3}]
    np.polyfit(np.arange(len($v) + 2.0), np.append($v, [1, 2]), {1|2})
    np.{mean|var|std|median|average|linalg.norm}($S)
    np.{quantile|percentile}(np.nan_to_num($S, posinf=9, neginf=-9), {0.75|[0, 0.25, 1]})
    np.{log|sqrt|exp}($x[$m] / 4).{sum|mean}()
    np.average($x[$m], weights=np.abs($z[$m]) + 1)
    $a[$r].{mean|std|var}({|0|axis=0, keepdims=True})
    np.{abs|real|imag}(($x + 1j * $z) {*|/|+|-} ($Z + 0.5j))
    np.{exp|sqrt|log|conj|square|sum|mean|cumsum}($x / 4 + 1j * ($z + 0.125)).{real|imag}
    np.angle(($x + 0.125j) {* 2|** 2|** -1|** 0.5})
""")
