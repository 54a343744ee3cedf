import numba
import pytest
from numba.core.codegen import CPUCodeLibrary

from gridexplore.support.jit import jitable


@jitable
def halved(number):
    if number % 2:
        raise ValueError("odd")
    return number // 2


@jitable
def quartered(number):
    return halved(halved(number))


@pytest.mark.parametrize("stage", ["_optimize_final_module", "_finalize_final_module"])
def test_only_the_outermost_function_is_optimised_and_loaded(monkeypatch, stage):
    numba.njit(lambda: 0)()  # Numba's own runtime is compiled on first use
    done, original = [], getattr(CPUCodeLibrary, stage)
    monkeypatch.setattr(CPUCodeLibrary, stage, lambda library: (done.append(library), original(library)))
    doubled = jitable(lambda number: 2 * number)
    quadrupled = jitable(lambda number: doubled(doubled(number)))
    assert numba.njit(lambda number: quadrupled(number))(3) == 12
    assert len(done) == 1


def test_an_error_comes_out_of_an_inlined_function():
    compiled = numba.njit(lambda number: quartered(number))
    assert compiled(12) == 3
    with pytest.raises(ValueError, match="odd"):
        compiled(6)
