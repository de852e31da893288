module owlwg

go 1.19
