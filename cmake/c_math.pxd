# What `math` and `complex` stand for in the compiled modules. A domain error gives NaN.

cdef extern from "<math.h>" nogil:
    const double inf "HUGE_VAL"
    const double nan "NAN"
    const double pi "3.141592653589793"
    const double tau "6.283185307179586"

    double acos(double)
    double asin(double)
    double atan2(double, double)
    double copysign(double, double)
    double cos(double)
    double cosh(double)
    double exp(double)
    double expm1(double)
    double hypot(double, double)
    bint isfinite(double)
    bint isinf(double)
    bint isnan(double)
    double log(double)
    double remainder(double, double)
    double sin(double)
    double sinh(double)
    double sqrt(double)
    double tan(double)
    double tanh(double)


cdef inline double complex complex(double real, double imag) noexcept:
    cdef double complex point
    point.real, point.imag = real, imag
    return point
