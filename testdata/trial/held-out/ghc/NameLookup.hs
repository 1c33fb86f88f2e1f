-- Planted: one long unsafe call among three capabilities, then an idle tail. The safe call is innocent.
import Foreign.C
import Work

foreign import ccall unsafe "usleep" resolve :: CUInt -> IO CInt
foreign import ccall safe "usleep" upload :: CUInt -> IO CInt

main :: IO ()
main = do
  resolver <- start (forkOn 2) $ label "resolver" >> sleep 150 >> void (resolve 900000)
  uploader <- start (forkOn 0) $ label "uploader" >> void (upload 1500000)
  crawlers <- forM [0, 1] $ \n -> start (forkOn n) $ do
    label ("crawler/" ++ show n)
    replicateM_ 300 (timed (crunch 20))
  sequence_ (resolver : uploader : crawlers)
  sleep 1500
