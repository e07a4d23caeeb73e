package main

import (
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"

	dotnet "github.com/pulumi/pulumi-dotnet/pulumi-language-dotnet/v3/codegen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// generateDotnet serves a plain square as the package's icon. The generator insists on downloading
// one, and would otherwise take Pulumi's logo from the internet.
func generateDotnet(p *schema.Package) (files, error) {
	icon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = png.Encode(w, image.NewPaletted(image.Rect(0, 0, 64, 64), color.Palette{color.Gray{Y: 96}}))
	}))
	defer icon.Close()
	p.LogoURL = icon.URL
	return dotnet.GeneratePackage(tool, p, nil, nil)
}
