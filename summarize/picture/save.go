package picture

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
)

// Save writes a picture as a PNG file, and makes its folder if need be.
func Save(path string, picture image.Image) error {
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
