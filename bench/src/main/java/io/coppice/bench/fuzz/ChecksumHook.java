package io.coppice.bench.fuzz;

import com.code_intelligence.jazzer.api.HookType;
import com.code_intelligence.jazzer.api.MethodHook;
import io.coppice.core.text.Words;
import java.lang.invoke.MethodHandle;

/// Has every checksum of a part file hold, while it is fuzzed.
public final class ChecksumHook {
    private ChecksumHook() {}

    /// Gives the checksum that is stored after the bytes.
    @MethodHook(
            type = HookType.REPLACE,
            targetClassName = "io.coppice.storage.file.ByteSink",
            targetMethod = "checksum")
    public static Object stored(MethodHandle method, Object none, Object[] arguments, int site) {
        return Words.getInt((byte[]) arguments[0], (int) arguments[1] + (int) arguments[2]);
    }
}
