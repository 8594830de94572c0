//! Stands between a column's pages and the parquet crate's decoders.
//!
//! It unpacks zstd, which the crate can do only with C code, and refuses the damaged pages on which
//! the decoders would panic: WebAssembly cannot catch a panic.

use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use ruzstd::decoding::StreamingDecoder;

use super::checks::Checker;

pub struct Pages {
    inner: SerializedPageReader<Bytes>,
    /// For zstd, the bytes that the chunk says it still has to unpack.
    zstd_left: Option<u64>,
    checker: Checker,
}

impl Pages {
    pub fn new(file: &Bytes, chunk: &ColumnChunkMetaData, rows: usize) -> Result<Self> {
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        if start < 0 || chunk.compressed_size() < 0 {
            return Err(ParquetError::General("a column lies outside the file".into()));
        }
        let is_zstd = matches!(chunk.compression(), Compression::ZSTD(_));
        let codec = if is_zstd { Compression::UNCOMPRESSED } else { chunk.compression() };
        let as_stored = chunk.clone().into_builder().set_compression(codec).build()?;
        Ok(Self {
            inner: SerializedPageReader::new(Arc::new(file.clone()), &as_stored, rows, None)?,
            zstd_left: is_zstd.then_some(chunk.uncompressed_size().unsigned_abs()),
            checker: Checker::new(chunk.column_descr_ptr()),
        })
    }
}

fn unpack(page: &mut Page, left: &mut u64) -> Result<()> {
    let (buffer, levels) = match page {
        Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
        Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
            (buf, def_levels_byte_len.saturating_add(*rep_levels_byte_len) as usize)
        }
        Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
    };
    let (levels, mut packed) = buffer.split_at(levels.min(buffer.len()));
    let mut unpacked = levels.to_vec();
    while !packed.is_empty() {
        let frame =
            StreamingDecoder::new(&mut packed).map_err(|error| ParquetError::General(error.to_string()))?;
        let count = frame.take(*left + 1).read_to_end(&mut unpacked)?;
        *left = left
            .checked_sub(count as u64)
            .ok_or(ParquetError::General("a column is longer than it says".into()))?;
    }
    *buffer = unpacked.into();
    Ok(())
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.inner.get_next_page()? else { return Ok(None) };
        if let Some(left) = &mut self.zstd_left {
            unpack(&mut page, left)?;
        }
        self.checker.check(&page).ok_or(ParquetError::General("a page does not hold what it says".into()))?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.inner.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.inner.skip_next_page()
    }

    /// Looking ahead would unwrap a header that damage may have removed, and reading on does no harm.
    fn at_record_boundary(&mut self) -> Result<bool> {
        Ok(false)
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}
