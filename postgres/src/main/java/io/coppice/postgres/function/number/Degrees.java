package io.coppice.postgres.function.number;

/// Trigonometry in degrees. Each result is scaled by that of a well-known angle, so that those of
/// 30, 45, 60 and 90 degrees are exact.
final class Degrees {
    static final double RADIANS = Math.PI / 180;

    private Degrees() {}

    static double sin(double degrees) {
        double turn = Math.abs(degrees % 360);
        double half = turn > 180 ? 360 - turn : turn;
        double quarter = half > 90 ? 180 - half : half;
        return ((degrees % 360 < 0) == (turn > 180) ? 1 : -1)
                * (quarter <= 30 ? smallSine(quarter) : smallCosine(90 - quarter));
    }

    static double cos(double degrees) {
        double turn = Math.abs(degrees % 360);
        double half = turn > 180 ? 360 - turn : turn;
        double quarter = half > 90 ? 180 - half : half;
        return (half > 90 ? -1 : 1)
                * (quarter <= 60 ? smallCosine(quarter) : smallSine(90 - quarter));
    }

    private static double smallSine(double degrees) {
        return Math.sin(degrees * RADIANS) / Math.sin(30 * RADIANS) / 2;
    }

    private static double smallCosine(double degrees) {
        return 1 - (1 - Math.cos(degrees * RADIANS)) / (1 - Math.cos(60 * RADIANS)) / 2;
    }

    static double asin(double value) {
        double size = Math.abs(value);
        return Math.copySign(
                size <= 0.5
                        ? Math.asin(size) / Math.asin(0.5) * 30
                        : 90 - Math.acos(size) / Math.acos(0.5) * 60,
                value);
    }

    static double acos(double value) {
        return value > 0.5 ? Math.acos(value) / Math.acos(0.5) * 60 : 90 - asin(value);
    }

    static double ofTangent(double radians) {
        return radians / Math.atan(1) * 45;
    }
}
