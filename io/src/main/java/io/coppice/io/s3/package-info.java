/// Objects in S3, or in any store that speaks its protocol. Nothing here is loaded until a bucket
/// is used.
@NullMarked
package io.coppice.io.s3;

import org.jspecify.annotations.NullMarked;
