version = 'MMult4_2000';
MY_MMult = [
2000 6.310420e+00 3.268497e-13
];
