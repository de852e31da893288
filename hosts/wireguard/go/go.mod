module owlwg

go 1.20
