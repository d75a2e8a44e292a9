package io.coppice.storage.file;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/// Errors that name a file.
public final class FileErrors {
    private FileErrors() {}

    public static CoppiceException damaged(Path file, String cause) {
        return new CoppiceException(
                ErrorCode.CORRUPTED_DATA,
                "The file " + file + " is damaged: " + cause + remedy(file));
    }

    static CoppiceException badChecksum(Path file, long offset, int length) {
        return new CoppiceException(
                ErrorCode.CHECKSUM_DOESNT_MATCH,
                "The file "
                        + file
                        + " is damaged: the checksum of the "
                        + length
                        + " bytes at "
                        + offset
                        + " does not match"
                        + remedy(file));
    }

    /// A repair is for the commit log and the parts of a data directory.
    private static String remedy(Path file) {
        Path folder = file.getParent();
        Path directory =
                file.endsWith("commits.log")
                        ? folder
                        : folder != null && folder.endsWith("parts") ? folder.getParent() : null;
        return ". Restore it from a copy"
                + (directory == null
                        ? ""
                        : ", or save all that is intact with: coppice repair --path " + directory);
    }

    public static CoppiceException cannotRead(Path file, IOException cause) {
        return cause instanceof NoSuchFileException
                ? new CoppiceException(
                        ErrorCode.FILE_DOESNT_EXIST,
                        "The file " + file + " is missing" + remedy(file),
                        cause)
                : new CoppiceException(
                        ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR,
                        "Cannot read "
                                + file
                                + ": "
                                + cause.getMessage()
                                + (String.valueOf(cause.getMessage()).contains("Input/output error")
                                        ? remedy(file)
                                        : adviceOnDescriptors(cause)),
                        cause);
    }

    public static CoppiceException cannotWrite(Path file, IOException cause) {
        String reason = String.valueOf(cause.getMessage());
        ErrorCode code =
                isLackOfSpace(cause)
                        ? ErrorCode.NOT_ENOUGH_SPACE
                        : ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR;
        String advice =
                code == ErrorCode.NOT_ENOUGH_SPACE
                        ? ". Free some space, as with DROP or TRUNCATE, and run the statement again"
                        : cause instanceof SyncFailedException
                                ? ". The disk did not confirm the write: see the system's log for the cause"
                                : adviceOnDescriptors(cause);
        return new CoppiceException(code, "Cannot write " + file + ": " + reason + advice, cause);
    }

    public static boolean isLackOfSpace(Exception failure) {
        String reason = String.valueOf(failure.getMessage());
        return reason.contains("No space left") || reason.contains("quota exceeded");
    }

    private static String adviceOnDescriptors(IOException cause) {
        return String.valueOf(cause.getMessage()).contains("Too many open files")
                ? ". Close some connections, or start Coppice with a higher ulimit -n"
                : "";
    }

    /// For a write that failed, and that could not be taken back.
    public static CoppiceException inDoubt(CoppiceException failure) {
        return new CoppiceException(
                ErrorCode.UNKNOWN_STATUS_OF_INSERT,
                failure.getMessage()
                        + ". The change is not in force now, but may be after a restart",
                failure);
    }

    public static boolean isDamage(CoppiceException failure) {
        return failure.code() == ErrorCode.CORRUPTED_DATA
                || failure.code() == ErrorCode.CHECKSUM_DOESNT_MATCH
                || failure.code() == ErrorCode.FILE_DOESNT_EXIST;
    }
}
