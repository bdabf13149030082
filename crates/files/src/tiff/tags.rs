//! The numbers that TIFF 6.0, GeoTIFF and GDAL give to tags and to their values.

pub mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS_PER_SAMPLE: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const FILL_ORDER: u16 = 266;
    pub const DESCRIPTION: u16 = 270;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const ORIENTATION: u16 = 274;
    pub const SAMPLES_PER_PIXEL: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_BYTE_COUNTS: u16 = 279;
    pub const X_RESOLUTION: u16 = 282;
    pub const Y_RESOLUTION: u16 = 283;
    pub const PLANAR_CONFIGURATION: u16 = 284;
    pub const GROUP_3_OPTIONS: u16 = 292;
    pub const RESOLUTION_UNIT: u16 = 296;
    pub const PREDICTOR: u16 = 317;
    pub const COLOUR_MAP: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTE_COUNTS: u16 = 325;
    pub const SUB_DIRECTORIES: u16 = 330;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const JPEG_TABLES: u16 = 347;
    pub const SUBSAMPLING: u16 = 530;
    pub const IMAGE_DEPTH: u16 = 32997;
    pub const PROFILE: u16 = 34675;
    pub const GDAL_METADATA: u16 = 42112;
    pub const GDAL_NO_DATA: u16 = 42113;
    pub const DNG_VERSION: u16 = 50706;

    /// Pixel scale, tie points, transformation, the three lists of keys, and rational polynomial coefficients.
    pub const GEO: [u16; 7] = [33550, 33922, 34264, 34735, 34736, 34737, 50844];
    /// What is said of the whole file, and is read from its first page only.
    pub const OF_FILE: [u16; 7] =
        [DESCRIPTION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT, PROFILE, GDAL_METADATA, GDAL_NO_DATA];
    /// What it takes to decode a page.
    #[rustfmt::skip]
    pub const OF_PAGE: [u16; 27] = [
        SUBFILE_TYPE, WIDTH, HEIGHT, BITS_PER_SAMPLE, COMPRESSION, PHOTOMETRIC, FILL_ORDER, STRIP_OFFSETS, ORIENTATION,
        SAMPLES_PER_PIXEL, ROWS_PER_STRIP, STRIP_BYTE_COUNTS, PLANAR_CONFIGURATION, GROUP_3_OPTIONS, PREDICTOR, COLOUR_MAP,
        TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_BYTE_COUNTS, SUB_DIRECTORIES, EXTRA_SAMPLES, SAMPLE_FORMAT, JPEG_TABLES,
        SUBSAMPLING, IMAGE_DEPTH, DNG_VERSION,
    ];
}

/// The types of a tag's values.
pub mod field {
    pub const BYTE: u16 = 1;
    pub const ASCII: u16 = 2;
    pub const SHORT: u16 = 3;
    pub const LONG: u16 = 4;
    pub const RATIONAL: u16 = 5;
    pub const UNDEFINED: u16 = 7;
    pub const FLOAT: u16 = 11;
    pub const DOUBLE: u16 = 12;
    pub const LONG_8: u16 = 16;

    /// The bytes in a number of this type, and the numbers in one value.
    pub fn layout(field_type: u16) -> Option<(usize, usize)> {
        match field_type {
            BYTE | ASCII | 6 | UNDEFINED => Some((1, 1)),
            SHORT | 8 => Some((2, 1)),
            LONG | 9 | FLOAT | 13 => Some((4, 1)),
            RATIONAL | 10 => Some((4, 2)),
            DOUBLE | LONG_8..=18 => Some((8, 1)),
            _ => None,
        }
    }
}

pub mod photometric {
    pub const WHITE_IS_ZERO: u64 = 0;
    pub const GREY: u64 = 1;
    pub const RGB: u64 = 2;
    pub const PALETTE: u64 = 3;
    pub const CMYK: u64 = 5;
    pub const YCBCR: u64 = 6;
    /// A sensor's own values.
    pub const RAW: [u64; 2] = [32803, 34892];
}

pub mod sample_format {
    pub const UNSIGNED: u64 = 1;
    pub const SIGNED: u64 = 2;
    pub const FLOAT: u64 = 3;
    pub const UNDEFINED: u64 = 4;
}

pub mod extra_sample {
    pub const OTHER: u64 = 0;
    pub const PREMULTIPLIED_ALPHA: u64 = 1;
    pub const ALPHA: u64 = 2;
}

pub mod compression {
    pub const NONE: u64 = 1;
    pub const MODIFIED_HUFFMAN: u64 = 2;
    pub const GROUP_3: u64 = 3;
    pub const GROUP_4: u64 = 4;
    pub const LZW: u64 = 5;
    pub const JPEG: u64 = 7;
    pub const DEFLATE: u64 = 8;
    pub const PACK_BITS: u64 = 32773;
    pub const OLD_DEFLATE: u64 = 32946;
    pub const ZSTD: u64 = 50000;
}

/// The units of resolution that TIFF has a number for. Number 1 is no unit.
pub const UNITS: [(u64, &str); 2] = [(2, "inch"), (3, "cm")];
