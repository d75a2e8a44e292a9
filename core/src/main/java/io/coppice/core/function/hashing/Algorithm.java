package io.coppice.core.function.hashing;

/// A hash of bytes, with the way in which ClickHouse folds several such hashes into one.
enum Algorithm {
    CITY("cityHash64", 64),
    SIP("sipHash64", 64),
    SIP_128("sipHash128", 128),
    SIP_REFERENCE("sipHash128Reference", 128),
    XX("xxHash64", 64),
    XX_32("xxHash32", 32),
    XX_3("xxh3", 64),
    FARM("farmFingerprint64", 64),
    FARM_HASH("farmHash64", 64),
    METRO("metroHash64", 64),
    HALF_MD5("halfMD5", 64),
    MURMUR2_32("murmurHash2_32", 32),
    MURMUR2_64("murmurHash2_64", 64),
    GCC("gccMurmurHash", 64),
    KAFKA("kafkaMurmurHash", 32),
    MURMUR3_32("murmurHash3_32", 32),
    MURMUR3_64("murmurHash3_64", 64),
    MURMUR3_128("murmurHash3_128", 128),
    WY("wyHash64", 64);

    final String function;
    final int bits;

    Algorithm(String function, int bits) {
        this.function = function;
        this.bits = bits;
    }

    /// Whether a number of up to eight bytes goes through `intHash64` instead.
    boolean mixesNumbers() {
        return this == CITY || this == FARM || this == FARM_HASH || this == METRO;
    }

    boolean takesKey() {
        return this == SIP || this == SIP_128 || this == SIP_REFERENCE;
    }
}
