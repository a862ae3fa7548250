version = 'MMult5_2000';
MY_MMult = [
2000 3.224083e+01 6.039613e-14
];
