package io.coppice.storage.file;

import io.coppice.core.text.Words;

/// Finds the one wrong byte of a section from its CRC32C.
///
/// A checksum is linear: the difference between the stored and the computed one depends only on the
/// error and on its distance from the end. Running the checksum backwards over zeros turns that
/// difference into the error's own byte at the error's place.
public final class OneByteError {
    private static final int POLYNOMIAL = 0x82F63B78;

    private OneByteError() {}

    /// Corrects a section that fails its check, if exactly one change of one byte makes it pass.
    /// Returns that byte's place, or -1.
    static int mend(byte[] section, int length) {
        int end = length - SectionReader.CHECKSUM_BYTES;
        int difference = ByteSink.checksum(section, 0, end) ^ Words.getInt(section, end);
        int candidates = 0;
        int place = -1;
        int error = 0;
        for (int i = 0; i < SectionReader.CHECKSUM_BYTES; i++) {
            if ((difference & ~(0xFF << (8 * i))) == 0) {
                candidates++;
                place = end + i;
                error = difference >>> (8 * i);
            }
        }
        for (int at = end - 1; at >= 0; at--) {
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                difference = difference < 0 ? (difference ^ POLYNOMIAL) << 1 | 1 : difference << 1;
            }
            if (difference >>> Byte.SIZE == 0) {
                candidates++;
                place = at;
                error = difference;
            }
        }
        if (candidates != 1) {
            return -1;
        }
        section[place] ^= (byte) error;
        return place;
    }

    /// Wider damage to a section of this length passes for one wrong byte once in so many times.
    public static long oddsOfMistake(long length) {
        return (1L << Integer.SIZE) / (255 * length);
    }
}
